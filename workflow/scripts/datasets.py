from deltac.program import as_program
from deltac.study.datasets import write_datasets
from deltac.study.store import write_receipt

with as_program():
    write_receipt(snakemake.output[0], write_datasets(snakemake.params.kept))
