from deltac.errors import plain_errors
from deltac.reporting.render import Summaries, render_scenarios

with plain_errors():
    render_scenarios(Summaries.read(snakemake.input))
