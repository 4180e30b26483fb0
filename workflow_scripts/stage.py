"""The script of every rule: the rule's name is its stage, and the plan says the rest."""

from vmmr.pipeline.execute import execute

job = snakemake  # noqa: F821 (Snakemake defines it)
execute(job.rule, job.wildcards.get("key"), threads=job.threads, log=job.log[0])
