from deltac.errors import plain_errors
from deltac.study.collect import write_summaries
from deltac.study.store import write_receipt

with plain_errors():
    files = write_summaries(snakemake.params.scenarios, snakemake.output, snakemake.params.config)
    write_receipt(snakemake.output.receipt, files)
