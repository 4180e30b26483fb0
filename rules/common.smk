# The plan, and the helpers by which every rule reads its part of it.

from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from vmmr.errors import VmmrError, explain
from vmmr.pipeline.environments import environment_file
from vmmr.pipeline.keys import KEY
from vmmr.pipeline.plan import LENT, SHOWN, STAGES, artifact
from vmmr.pipeline.standby import stand_by
from vmmr.pipeline.workflow import PLAN, current_plan, print_closing, start

if workflow.is_main_process:
    given = workflow.config_settings
    try:
        start(Path(workflow.basedir, "config.yaml"), given.configfiles, given.config)
    except (VmmrError, OSError) as error:
        raise SystemExit(f"Error: {explain(error)}")

plan = current_plan()
ENVS = Path(workflow.basedir, "envs")
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
ENVIRONMENT = str(environment_file(ENVS, plan) if IN_CONDA else ENVS / f"{plan.environment}.yaml")

# A group asks one node for all its jobs at once, which is too much where thresholds are swept.
CONFIDENCE = "confidence" if len(plan.outputs("mlps")) == len(plan.outputs("thresholds")) else None


envvars:
    PLAN,


wildcard_constraints:
    key=KEY,


def result(stage):
    """What a model lends is a given file, so for such stages only the plan's own keys match."""
    keys = "|".join(key for name, key in plan.steps if name == stage) if stage in LENT else KEY
    return str(plan.cache / f"{{stage,{stage}}}" / f"{{key,{keys or 'none'}}}" / f"{stage}.h5")


def shown(name):
    """A file that `snakemake --report` includes."""
    path = plan.cache / "{stage,report}" / "{key}" / name
    return report(str(path), category="Results", labels={"file": name})


def step_of(wildcards):
    return plan.steps[wildcards.stage, wildcards.key]


def reads(*stages):
    """A key stands for the content, so the age of a file is never a reason to run again."""

    def inputs(wildcards):
        planned = {stage: keys for stage, keys in step_of(wildcards).inputs.items() if keys}
        assert planned.keys() <= set(stages), "the rule lacks an input that the plan has"
        paths = [str(artifact(plan.cache, s, key)) for s in planned for key in planned[s]]
        # After a job that is forced, Snakemake would skip those that read it as ancient.
        is_forced = workflow.dag_settings.forcerun or workflow.dag_settings.forceall
        return paths if is_forced else ancient(paths)

    return inputs


def task_of(wildcards):
    return step_of(wildcards).task


def threads_of(wildcards):
    return step_of(wildcards).needs.threads


def memory_of(wildcards, attempt, threads):
    needs = step_of(wildcards).needs
    return attempt * (needs.mem_mb + threads * needs.thread_mb)


def seconds_of(wildcards):
    return step_of(wildcards).needs.seconds


def minutes_of(wildcards, attempt):
    """With room for a node four times slower."""
    return attempt**2 * (6 + seconds_of(wildcards) // 15)


def gpus_of(wildcards):
    return step_of(wildcards).needs.gpus
