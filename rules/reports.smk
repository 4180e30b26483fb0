# Scores and times all settings on one node, and packs the selected model.
use rule job as report with:
    input:
        reads(*STAGES),
    output:
        result("report"),
        [shown(name) for name in SHOWN],


# A target for each stage, such as `snakemake all_codes`.
for stage in STAGES:

    rule:
        name:
            f"all_{stage}"
        input:
            plan.outputs(stage),
