# Summaries → tables, figures and the report. No change here recomputes a replicate.

if plan.published:

    rule paper_tables:
        input:
            work_of(plan.published_batches),
            key_file["tables"],
        output:
            for_html_report(outputs.paper_tables, "Tables"),
        resources:
            mem_mb=1000,
            runtime=30,
        params:
            scenarios=plan.published,
        message:
            "Write the paper's tables as CSV"
        script:
            "../scripts/paper_tables.py"


rule render_scenarios:
    input:
        key_file["rendering"],
        **outputs.summaries,
    output:
        for_html_report(outputs.scenario_tables, "Tables"),
        for_html_report(outputs.scenario_figures, "Scenarios"),
    resources:
        mem_mb=1000,
        runtime=60,
    message:
        "Render each scenario's table and figure"
    script:
        "../scripts/render_scenarios.py"


rule render_report:
    input:
        key_file["rendering"],
        **outputs.summaries,
    output:
        outputs.reproduction,
        for_html_report([outputs.report], "Findings"),
        for_html_report(outputs.study_tables, "Tables"),
        [for_html_report(files, name.title()) for name, files in outputs.study_figures.items()],
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        figures=list(outputs.study_figures),
    message:
        "Compare with the paper and write the report"
    script:
        "../scripts/render_report.py"
