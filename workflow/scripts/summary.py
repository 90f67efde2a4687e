from deltac.study.jobs import job

with job(snakemake):
    from deltac.rendering import write_scenario

    write_scenario(snakemake.params.scenario, snakemake.params.results, snakemake.input.blocks)
