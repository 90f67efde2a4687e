# Replicates → summaries. `key` is what makes Snakemake notice a changed config or source file.


rule summarise:
    input:
        work_of(plan.batches),
    output:
        **outputs.summaries,
        receipt=receipt_path("summarise", "all"),
    priority: 1
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        scenarios=plan.scenarios,
        key=folder.summary_key(plan.scenarios, settings),
        config=settings.model_dump(exclude_unset=True) | {"seed": settings.seed},
    message:
        "Collect the replicates and summarise them"
    script:
        "../scripts/summarise.py"


rule datasets:
    input:
        receipts("calibrate", plan.calibrations),
    output:
        receipt_path("datasets", "all"),
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        kept=plan.datasets,
        key=folder.summary_key(plan.scenarios, settings),
    message:
        "Store the first datasets of each cell"
    script:
        "../scripts/datasets.py"
