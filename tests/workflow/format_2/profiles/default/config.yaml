# Snakemake reads this on every run.
rerun-incomplete: true # a killed run resumes with the same command
nolock: true # the workflow takes a lock of its own, which a kill releases
scheduler: greedy # the jobs are alike, so solving for the best schedule only costs time
quiet: [host, reason] # a reason lists every file; `--quiet host` shows it again
