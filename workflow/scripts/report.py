from deltac.study.jobs import job

with job(snakemake):
    from deltac.rendering import write_study

    write_study(snakemake.params.study, snakemake.params.results)
