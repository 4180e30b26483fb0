rule job:
    """A job of one stage. The other rules say what theirs reads and writes, and take the rest from here."""
    log:
        str(plan.cache / "{stage}" / "{key}" / "job.log"),
    priority: seconds_of  # the longest first, so that no core waits for it at the end
    conda:
        ENVIRONMENT
    threads: threads_of
    resources:
        mem_mb=memory_of,
        runtime=minutes_of,
    params:
        task=task_of,
    message:
        "{params.task}"
    script:
        "../workflow_scripts/stage.py"
