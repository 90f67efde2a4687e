from deltac.program import as_program
from deltac.study.collect import write_summaries
from deltac.study.store import write_receipt

with as_program():
    files = write_summaries(snakemake.params.scenarios, snakemake.output, snakemake.params.config)
    write_receipt(snakemake.output.receipt, files)
