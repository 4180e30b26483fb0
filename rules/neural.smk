rule weights:
    """A pretrained network's files. It runs where the workflow does, since nodes are often offline."""
    input:
        inputs_of("weights"),
    output:
        result("weights"),
    log:
        log_of("weights"),
    localrule: True
    conda:
        ENVIRONMENT
    threads: threads_of("weights")
    resources:
        mem_mb=memory_of("weights"),
        runtime=minutes_of("weights"),
    params:
        task=task_of("weights"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


rule tuning:
    """That network, fine-tuned on the classes."""
    input:
        inputs_of("tuning"),
    output:
        result("tuning"),
    log:
        log_of("tuning"),
    conda:
        ENVIRONMENT
    threads: threads_of("tuning")
    resources:
        mem_mb=memory_of("tuning"),
        runtime=minutes_of("tuning"),
        gpu=gpus_of("tuning"),
    params:
        task=task_of("tuning"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


rule regions:
    """The telling regions, and a network for each."""
    input:
        inputs_of("regions"),
    output:
        result("regions"),
    log:
        log_of("regions"),
    conda:
        ENVIRONMENT
    threads: threads_of("regions")
    resources:
        mem_mb=memory_of("regions"),
        runtime=minutes_of("regions"),
        gpu=gpus_of("regions"),
    params:
        task=task_of("regions"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


rule extractor:
    """The networks and their pooling, as one ONNX graph."""
    input:
        inputs_of("extractor"),
    output:
        result("extractor"),
    log:
        log_of("extractor"),
    wildcard_constraints:
        key=planned("extractor"),
    conda:
        ENVIRONMENT
    threads: threads_of("extractor")
    resources:
        mem_mb=memory_of("extractor"),
        runtime=minutes_of("extractor"),
    params:
        task=task_of("extractor"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


rule embeddings:
    """That graph's features of a shard."""
    input:
        inputs_of("embeddings"),
    output:
        result("embeddings"),
    log:
        log_of("embeddings"),
    conda:
        ENVIRONMENT
    threads: threads_of("embeddings")
    resources:
        mem_mb=memory_of("embeddings"),
        runtime=minutes_of("embeddings"),
    params:
        task=task_of("embeddings"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"
