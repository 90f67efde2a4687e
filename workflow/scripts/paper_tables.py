from deltac.errors import plain_errors
from deltac.reporting.tables import write_csv
from deltac.study.collect import summary_of

with plain_errors():
    for scenario, path in zip(snakemake.params.scenarios, snakemake.output, strict=True):
        write_csv(summary_of(scenario), path)
