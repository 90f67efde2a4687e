# `snakemake --cores N` runs the study in config/config.yaml and writes results/.


report: "workflow/report/study.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/render.smk"
include: "workflow/rules/hooks.smk"


rule all:
    default_target: True
    input:
        outputs.for_people(study.scenarios),
        # Snakemake would not make these again, if they were missing, for finished tables.
        intermediates(study.scenarios),
    message:
        "The study is complete"


rule tables:
    input:
        [outputs.table_files(each.name) for each in tabled],
        intermediates(tabled),
    message:
        "The tables are complete"
