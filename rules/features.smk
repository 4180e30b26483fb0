rule descriptors:
    """Dense SIFT of a shard, where the disk budget allows it to be kept."""
    input:
        inputs_of("descriptors"),
    output:
        result("descriptors"),
    log:
        log_of("descriptors"),
    conda:
        ENVIRONMENT
    threads: threads_of("descriptors")
    resources:
        mem_mb=memory_of("descriptors"),
        runtime=minutes_of("descriptors"),
    params:
        task=task_of("descriptors"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


rule sample:
    """About a million descriptors of the training crops."""
    input:
        inputs_of("sample"),
    output:
        result("sample"),
    log:
        log_of("sample"),
    conda:
        ENVIRONMENT
    threads: threads_of("sample")
    resources:
        mem_mb=memory_of("sample"),
        runtime=minutes_of("sample"),
    params:
        task=task_of("sample"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


rule codebook:
    """M words by k-means, and the index that finds the nearest."""
    input:
        inputs_of("codebook"),
    output:
        result("codebook"),
    log:
        log_of("codebook"),
    wildcard_constraints:
        key=planned("codebook"),
    conda:
        ENVIRONMENT
    threads: threads_of("codebook")
    resources:
        mem_mb=memory_of("codebook"),
        runtime=minutes_of("codebook"),
    params:
        task=task_of("codebook"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


rule background:
    """The mean and covariance of HOG cells, for the LDAs."""
    input:
        inputs_of("background"),
    output:
        result("background"),
    log:
        log_of("background"),
    conda:
        ENVIRONMENT
    threads: threads_of("background")
    resources:
        mem_mb=memory_of("background"),
        runtime=minutes_of("background"),
    params:
        task=task_of("background"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


rule codes:
    """The codes of a shard's crops: pooled LLC, counts of words, or HOG."""
    input:
        inputs_of("codes"),
    output:
        result("codes"),
    log:
        log_of("codes"),
    conda:
        ENVIRONMENT
    threads: threads_of("codes")
    resources:
        mem_mb=memory_of("codes"),
        runtime=minutes_of("codes"),
    params:
        task=task_of("codes"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"
