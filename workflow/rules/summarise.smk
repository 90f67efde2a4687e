# Replicates → summaries.


rule summarise:
    input:
        work_of(plan.batches),
        key_file["summary"],
    output:
        **outputs.summaries,
        receipt=receipt_path("summarise", "all"),
    priority: 1
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        scenarios=plan.scenarios,
        config=settings.model_dump(exclude_unset=True) | {"seed": settings.seed},
    message:
        "Collect the replicates and summarise them"
    script:
        "../scripts/summarise.py"


rule datasets:
    input:
        receipts("calibrate", plan.calibrations),
        key_file["summary"],
    output:
        receipt_path("datasets", "all"),
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        kept=plan.datasets,
    message:
        "Store the first datasets of each cell"
    script:
        "../scripts/datasets.py"
