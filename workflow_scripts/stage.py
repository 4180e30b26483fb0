"""The script of every rule: the rule's name is its stage, and the plan says the rest."""

from snakemake.script import snakemake

from vmmr.pipeline.execute import execute

execute(
    snakemake.rule, snakemake.wildcards.get("key"), threads=snakemake.threads, log=snakemake.log[0]
)
