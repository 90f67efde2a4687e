from deltac.errors import plain_errors
from deltac.study.compute import compile_kernels

with plain_errors():
    compile_kernels(snakemake.wildcards.kind)
