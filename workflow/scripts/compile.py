from deltac.program import as_program
from deltac.study.compute import compile_kernels

with as_program():
    compile_kernels(snakemake.wildcards.kind)
