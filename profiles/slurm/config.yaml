# snakemake --profile profiles/slurm --configfile my.yaml
executor: slurm

# Jobs in the queue at once.
jobs: 100

# A cap on each job's threads, which would otherwise be the login node's number of cores.
# Lower it to a compute node's if jobs are refused, or wait with the reason PartitionConfig.
cores: 1024

# A job that fails, runs out of time or memory, or is cancelled is submitted again.
retries: 2

# Seconds for a job's outputs to show on a network file system.
latency-wait: 60

# With sacct, the default, a cluster without accounting never reports that a job has ended.
slurm-status-command: squeue

# Most sites require these two. `sshare -U` lists your accounts and `sinfo -s` the partitions.
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
