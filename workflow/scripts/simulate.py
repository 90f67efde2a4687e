from deltac.program import as_program
from deltac.study.compute import simulate
from deltac.study.store import write_receipt

with as_program():
    write_receipt(snakemake.output[0], simulate(snakemake.params.parts))
