# `snakemake --cores N` runs the study in config/config.yaml and writes results/.

from pathlib import Path

# Snakemake would merge a --configfile into this one; here it replaces it.
if not workflow.overwrite_configfiles:

    configfile: str(Path(workflow.basedir) / "config" / "config.yaml")


report: "workflow/report/study.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/summarise.smk"
include: "workflow/rules/render.smk"


# Both targets list the batches and keys, which git ignores. Otherwise the committed results of a fresh clone
# would pass for finished.
rule all:
    default_target: True
    input:
        work_of(plan.batches),
        key_file.values(),
        rules.summarise.output,
        rules.datasets.output,
        outputs.paper_tables,
        rules.render_scenarios.output,
        rules.render_report.output,


rule tables:
    input:
        work_of(plan.published_batches),
        key_file["tables"],
        outputs.paper_tables,
