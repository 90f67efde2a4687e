from deltac.study.jobs import job

with job(snakemake):
    from deltac.study.replicates import write_block

    write_block(snakemake.params.scenario, snakemake.input.truths, snakemake.output[0])
