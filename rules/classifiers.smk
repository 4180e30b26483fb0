rule scores:
    """The method's classifier, and its scores of rows that it has not seen."""
    input:
        inputs_of("scores"),
    output:
        result("scores"),
    log:
        log_of("scores"),
    conda:
        ENVIRONMENT
    threads: threads_of("scores")
    resources:
        mem_mb=memory_of("scores"),
        runtime=minutes_of("scores"),
    params:
        task=task_of("scores"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


rule mlps:
    """The two MLPs over those scores."""
    input:
        inputs_of("mlps"),
    output:
        result("mlps"),
    log:
        log_of("mlps"),
    group:
        "confidence"
    conda:
        ENVIRONMENT
    threads: threads_of("mlps")
    resources:
        mem_mb=memory_of("mlps"),
        runtime=minutes_of("mlps"),
    params:
        task=task_of("mlps"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


rule thresholds:
    """When to say unknown, and how sure to be."""
    input:
        inputs_of("thresholds"),
    output:
        result("thresholds"),
    log:
        log_of("thresholds"),
    group:
        "confidence"
    conda:
        ENVIRONMENT
    threads: threads_of("thresholds")
    resources:
        mem_mb=memory_of("thresholds"),
        runtime=minutes_of("thresholds"),
    params:
        task=task_of("thresholds"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"
