from deltac.errors import plain_errors
from deltac.reporting.render import Summaries, render_report

with plain_errors():
    render_report(Summaries.read(snakemake.input), snakemake.params.figures)
