from deltac.program import as_program
from deltac.reporting.tables import write_csv
from deltac.study.collect import summary_of

with as_program():
    for scenario, path in zip(snakemake.params.scenarios, snakemake.output, strict=True):
        write_csv(summary_of(scenario), path)
