# Check the config, plan the work, and keep the results folder in order.

import math
import threading

from deltac.errors import DeltacError
from deltac.reporting.outputs import CODE, Outputs
from deltac.study import folder
from deltac.study.config import read_config
from deltac.study.plan import Plan, seconds
from deltac.study.scenarios import expand
from deltac.study.store import receipt_path

try:
    settings = read_config(config, workflow.configfiles)
    plan = Plan(expand(settings, workflow.configfiles), settings.keep_datasets)
    if workflow.is_main_process:
        folder.claim()
except (DeltacError, OSError) as error:
    raise WorkflowError(str(error)) from None
outputs = Outputs(plan.scenarios)

keys = {
    "summary": folder.summary_key(plan.scenarios, settings.model_dump()),
    "tables": folder.summary_key(plan.published, CODE),
    "rendering": CODE,
}
key_file = {name: receipt_path("key", key) for name, key in keys.items()}


# A rule whose files have fixed names takes a key file as input, named by a digest of its settings
# and code. Unlike a parameter, this shows a change even when Snakemake's own records are gone.
rule key:
    output:
        touch(receipt_path("key", "{key}")),
    localrule: True
    message:
        "Note the settings and code of this run"


def receipts(stage, jobs):
    return [receipt_path(stage, job) for job in jobs]


def work_of(batches):
    """The receipts of these batches and of their population values."""
    calibrations = {job for batch in batches for job in plan.calibrations_for(batch)}
    return receipts("calibrate", sorted(calibrations)) + receipts("simulate", batches)


def for_html_report(paths, category):
    def listed(path):
        caption = f"../report/{category.lower()}.rst"
        return report(path, caption, category=category, labels={"file": Path(path).name})

    return [listed(path) if path.endswith((".png", ".csv", ".md")) else path for path in paths]


onstart:
    forced = [job for job in workflow.dag.needrun_jobs() if workflow.dag.reason(job).forced]
    named = [(job.name, job.wildcards.get("job")) for job in forced]
    folder.start(plan, outputs.all, list(key_file.values()), named)


onsuccess:
    folder.finish()
    # Snakemake's limit on the rate of jobs leaves timers that would delay its exit by a second.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
