from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/job.smk"
include: "rules/detection.smk"
include: "rules/features.smk"
include: "rules/neural.smk"
include: "rules/classifiers.smk"
include: "rules/reports.smk"


rule publish:
    """Has no output, because Snakemake would delete the old model before the job starts."""
    default_target: True
    input:
        plan.outputs("report"),
    log:
        str(plan.cache / "runs" / "publish.log"),
    localrule: True
    conda:
        ENVIRONMENT
    message:
        "Publishing the model and the report"
    script:
        "workflow_scripts/stage.py"


onstart:
    if workflow.local_exec and not IN_CONDA:
        stand_by(plan)


onsuccess:
    print_closing(plan)
