# Snakemake applies this profile to every run of the workflow, beside any other.

# A path holds a hash of the settings and stage versions behind it, so only dates are left to check.
rerun-triggers: [mtime]

# Every output is renamed into place when it is whole, so one that exists is finished.
keep-incomplete: true
ignore-incomplete: true
keep-going: true

# The workflow takes a lock of its own, which the system releases if its owner dies.
nolock: true

# Whenever a job ends, the default scheduler solves an integer program over all that are ready.
scheduler: greedy
scheduler-subsample: 200
