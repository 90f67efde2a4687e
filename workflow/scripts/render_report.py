from deltac.program import as_program
from deltac.reporting.render import Summaries, render_report

with as_program():
    render_report(Summaries.read(snakemake.input), snakemake.params.figures)
