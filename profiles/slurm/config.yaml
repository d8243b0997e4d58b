__use_yte__: true
__definitions__:
  - from emodm.pipeline.cluster import polling

# On a cluster with no accounting, poll with squeue.
?for option, value in polling().items():
  ?option: ?value

# Partition and account are set under `slurm:` in the workflow's config.
executor: slurm
jobs: 200
cores: 4 # of one submission; a group runs this many of its jobs at a time
local-cores: 1
retries: 2 # memory and time double at each attempt
latency-wait: 60

# Jobs per submission. "{name}" is one method on one problem, with a job per seed.
# Job arrays would give every task the first one's memory and time.
group-components:
  - "{name}=30"
  - prompts=8
  - own_runs=8
  - attention=8
  - evaluate=16
