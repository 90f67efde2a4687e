from deltac.errors import plain_errors
from deltac.study.compute import calibrate
from deltac.study.store import write_receipt

with plain_errors():
    write_receipt(snakemake.output[0], calibrate(snakemake.params.populations))
