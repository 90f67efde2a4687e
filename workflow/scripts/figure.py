from deltac.program import as_job

with as_job(snakemake.log[0]):
    from deltac.rendering import write_figure
    from deltac.study.replicates import read_blocks
    from deltac.study.store import read_frame

    files, scenario = snakemake.input, snakemake.params.scenario
    first = read_blocks(scenario, files.blocks) if files.blocks else None
    write_figure(snakemake.wildcards.figure, read_frame(files.summary), first, snakemake.output)
