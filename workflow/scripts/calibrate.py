from deltac.program import as_program
from deltac.study.compute import calibrate
from deltac.study.store import write_receipt

with as_program():
    write_receipt(snakemake.output[0], calibrate(snakemake.params.populations))
