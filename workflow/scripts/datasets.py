from deltac.errors import plain_errors
from deltac.study.datasets import write_datasets
from deltac.study.store import write_receipt

with plain_errors():
    write_receipt(snakemake.output[0], write_datasets(snakemake.params.kept))
