# Replicates → summaries and tables → figures and the report. Nothing here recomputes a replicate.


rule summary:
    input:
        lost_records("summaries/{scenario}.parquet", summary_key),
        truths=truths_of,
        blocks=lambda wildcards: blocks_of(scenario_of(wildcards).name),
    output:
        [in_html_report(file, "tables", "Tables") for file in outputs.table_files("{scenario}")],
        ["results/datasets/{scenario}.parquet"] if settings.keep_datasets else [],
        "results/contrasts/{scenario}.parquet",
        summary="results/summaries/{scenario}.parquet",
    log:
        "results/logs/summary/{scenario}.log",
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        key=summary_key,
        scenario=scenario_of,
        results=results,
    message:
        "{wildcards.scenario}: summarise the replicates, and write the table"
    script:
        "../scripts/summary.py"


rule figure:
    input:
        summary="results/summaries/{scenario}.parquet",
        blocks=blocks_for_zip_plot,
    output:
        in_html_report("results/figures/{figure}/{scenario}.png", "figure", "Scenarios"),
        "results/figures/{figure}/{scenario}.pdf",
    log:
        "results/logs/figures/{figure}/{scenario}.log",
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        scenario=scenario_of,
    message:
        "{wildcards.scenario}: draw figures/{wildcards.figure}"
    script:
        "../scripts/figure.py"


rule study_report:
    input:
        lost_records("summary.parquet", lambda wildcards: outputs.study_key(study)),
        [f"results/summaries/{each.name}.parquet" for each in study.scenarios],
        [f"results/truths/{each.name}.json" for each in study.scenarios],
    output:
        [
            in_html_report(file, name, "Findings")
            for name, file in outputs.study_files(study.scenarios).items()
        ],
    log:
        "results/logs/study_report.log",
    priority: 1  # it takes longer than a figure
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        key=outputs.study_key(study),
        study=study,
        results=results,
    message:
        "Gather the summaries, and write the report"
    script:
        "../scripts/report.py"
