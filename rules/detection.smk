rule network:
    """A pretrained detector as ONNX. It runs where the workflow does, since nodes are often offline."""
    input:
        inputs_of("network"),
    output:
        result("network"),
    log:
        log_of("network"),
    wildcard_constraints:
        key=planned("network"),
    localrule: True
    conda:
        ENVIRONMENT
    threads: threads_of("network")
    resources:
        mem_mb=memory_of("network"),
        runtime=minutes_of("network"),
    params:
        task=task_of("network"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


rule detector:
    """The deformable part model, by latent SVM."""
    input:
        inputs_of("detector"),
    output:
        result("detector"),
    log:
        log_of("detector"),
    wildcard_constraints:
        key=planned("detector"),
    conda:
        ENVIRONMENT
    threads: threads_of("detector")
    resources:
        mem_mb=memory_of("detector"),
        runtime=minutes_of("detector"),
    params:
        task=task_of("detector"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


rule detections:
    """The vehicles in a shard's frames."""
    input:
        inputs_of("detections"),
    output:
        result("detections"),
    log:
        log_of("detections"),
    conda:
        ENVIRONMENT
    threads: threads_of("detections")
    resources:
        mem_mb=memory_of("detections"),
        runtime=minutes_of("detections"),
    params:
        task=task_of("detections"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


rule detected_codes:
    """Their codes, for the accuracy from frame to label."""
    input:
        inputs_of("detected_codes"),
    output:
        result("detected_codes"),
    log:
        log_of("detected_codes"),
    conda:
        ENVIRONMENT
    threads: threads_of("detected_codes")
    resources:
        mem_mb=memory_of("detected_codes"),
        runtime=minutes_of("detected_codes"),
    params:
        task=task_of("detected_codes"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"
