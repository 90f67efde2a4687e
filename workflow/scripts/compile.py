from deltac.errors import plain_errors
from deltac.study.compute import compile_kernels
from deltac.study.store import write_receipt

with plain_errors():
    compile_kernels(snakemake.wildcards.kind)
    write_receipt(snakemake.output[0], [])
