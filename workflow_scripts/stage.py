"""The script of every rule: the rule's name is its stage, and the plan says the rest."""

import sys

from vmmr.pipeline.standby import run_job

job = snakemake  # noqa: F821 (Snakemake defines it)
sys.exit(run_job(stage=job.rule, key=job.wildcards.get("key"), threads=job.threads, log=job.log[0]))
