rule report:
    """Scores and times all settings on one node, and packs the selected model."""
    input:
        inputs_of("report"),
    output:
        result("report"),
        [shown(name) for name in SHOWN],
    log:
        log_of("report"),
    conda:
        ENVIRONMENT
    threads: threads_of("report")
    resources:
        mem_mb=memory_of("report"),
        runtime=minutes_of("report"),
    params:
        task=task_of("report"),
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"


# A target for each stage, such as `snakemake all_codes`.
for stage in STAGES:

    rule:
        name:
            f"all_{stage}"
        input:
            plan.outputs(stage),
