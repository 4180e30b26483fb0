# Snakemake loads this by itself, also beside another --profile.

# A result's path holds a digest of its settings, inputs and code, so only a missing file is made.
rerun-triggers: [mtime]

# The main process locks the results folder instead, in a way that a killed run does not outlive.
nolock: true

# A result appears whole or not at all. And were Snakemake to remake one that it takes for
# incomplete, it would skip all the jobs after it, whose inputs are `ancient`.
ignore-incomplete: true

# The default scheduler solves an integer programme before every job.
scheduler: greedy

show-failed-logs: true
quiet: [host, reason]
