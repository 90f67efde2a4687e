from deltac.program import as_program
from deltac.reporting.render import Summaries, render_scenarios

with as_program():
    render_scenarios(Summaries.read(snakemake.input))
