# As a module the workflow skips these, and Snakemake's own lock serves. No result depends on them.


onstart:
    with short_errors():
        folder.lock(results)


onsuccess:
    if folder.is_finished(results):
        logger.info(f"The report is {(results / 'report.md').resolve()}")
    else:
        logger.info(f"The results so far are in {results.resolve()}")
