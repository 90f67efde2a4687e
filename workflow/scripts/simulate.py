from deltac.errors import plain_errors
from deltac.study.compute import simulate
from deltac.study.store import write_receipt

with plain_errors():
    write_receipt(snakemake.output[0], simulate(snakemake.params.parts))
