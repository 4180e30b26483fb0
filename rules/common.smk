# The plan, and the helpers by which every rule reads its part of it.

from pathlib import Path

from snakemake.exceptions import WorkflowError

from vmmr.errors import VmmrError, explain
from vmmr.pipeline.keys import KEY
from vmmr.pipeline.plan import SHOWN, STAGES, artifact
from vmmr.pipeline.workflow import PLAN, current_plan, describe_installation, print_closing, start

ENVS = Path(workflow.basedir, "envs")

if workflow.is_main_process:
    describe_installation(ENVS)
    given = workflow.config_settings
    try:
        start(Path(workflow.basedir, "config.yaml"), given.configfiles, given.config)
    except (VmmrError, OSError) as error:
        raise SystemExit(f"Error: {explain(error)}")

plan = current_plan()
ENVIRONMENT = str(ENVS / f"{plan.environment}.yaml")


envvars:
    PLAN,


wildcard_constraints:
    key=KEY,


def result(stage):
    return str(artifact(plan.cache, stage, "{key}"))


def shown(name):
    """A file that `snakemake --report` includes."""
    path = plan.cache / "report" / "{key}" / name
    return report(str(path), category="Results", labels={"file": name})


def log_of(stage):
    return str(plan.cache / stage / "{key}" / "job.log")


def inputs_of(stage):
    """A key stands for the content, so the age of a file is never a reason to run again."""
    return lambda wildcards: [ancient(path) for path in plan.inputs(stage, wildcards.key)]


def planned(stage):
    """Matches only the keys that the plan makes. What a model lends is a given file."""
    return "|".join(key for name, key in plan.steps if name == stage) or "none"


def task_of(stage):
    return lambda wildcards: plan.steps[stage, wildcards.key].task


def threads_of(stage):
    return lambda wildcards: plan.steps[stage, wildcards.key].needs.threads


def memory_of(stage):
    return lambda wildcards, attempt: attempt * plan.steps[stage, wildcards.key].needs.mem_mb


def minutes_of(stage):
    return lambda wildcards, attempt: attempt**2 * plan.steps[stage, wildcards.key].needs.minutes


def gpus_of(stage):
    return lambda wildcards: plan.steps[stage, wildcards.key].needs.gpus
