from deltac.study.jobs import job
from deltac.study.truths import write_truths

with job(snakemake):
    write_truths(snakemake.params.scenario, snakemake.output[0], snakemake.threads)
