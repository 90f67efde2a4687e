from deltac.study.jobs import job
from deltac.study.truths import write_timing

with job(snakemake):
    scenario, key = snakemake.params.scenario, snakemake.wildcards.key
    write_timing(scenario, key, list(snakemake.input), snakemake.output[0])
