# Read the config, and define what the rules share.

import io
import math
import re
from contextlib import contextmanager, redirect_stdout
from functools import cache, partial
from pathlib import Path

from deltac.errors import DeltacError
from deltac.reporting import outputs
from deltac.study import blocks, folder, jobs, store
from deltac.study.config import read_config
from deltac.study.plan import Study
from deltac.study.scenarios import expand as expand_scenarios
from deltac.study.yaml_traps import check_yaml


@contextmanager
def short_errors():
    try:
        yield
    except (DeltacError, OSError) as error:
        raise SystemExit(f"deltac: {error}") from None  # a WorkflowError would show a traceback


# Snakemake would merge a --configfile into this one; here it replaces it, as a module's config does.
if not workflow.overwrite_configfiles and not workflow.modifier.skip_configfile:
    default_config = Path(workflow.basedir) / "config" / "config.yaml"
    with short_errors():
        check_yaml(default_config)

    configfile: str(default_config)


# This tries out the user's models, and what they print would spoil the output of --rulegraph.
with short_errors(), redirect_stdout(io.StringIO()):
    settings = read_config(config, workflow.configfiles)
    stated = settings.model_dump(exclude_unset=True) | {"seed": settings.seed}
    study = Study(expand_scenarios(settings, workflow.configfiles), stated)

by_wildcard = {name: each for each in study.scenarios for name in (each.name, each.folder)}
# The paper's tables, or every table of a study that has none of them.
tabled = [each for each in study.scenarios if each.published_table] or study.scenarios
results = Path(workflow.modifier.modify_path("results"))  # with a module's prefix


wildcard_constraints:
    scenario="|".join(map(re.escape, by_wildcard)),
    block=blocks.NAME,
    key="[0-9a-f]{8}",
    figure="|".join(folder.FIGURES),


def scenario_of(wildcards):
    return by_wildcard[wildcards.scenario]


def data_key(wildcards):
    return scenario_of(wildcards).data_key


def summary_key(wildcards):
    return outputs.summary_key(scenario_of(wildcards))


def lost_records(file, key):
    """An input that makes a job run if its `file` was made from another key.

    The job's params see to that while Snakemake has its records. If their folder has been deleted,
    the new one is younger than the file.
    """

    def records(wildcards):
        is_current = store.key_of(results / file.format(**wildcards)) == key(wildcards)
        return ancient(local(".snakemake")) if is_current else local(".snakemake")

    return records


def truths_of(wildcards):
    return f"results/truths/{scenario_of(wildcards).name}.json"


def truths_if_sizes_are_solved(wildcards):
    return [ancient(truths_of(wildcards))] if scenario_of(wildcards).solves_n else []


def measured_seconds(scenario, keys):
    if jobs.is_timed(scenario, keys):
        checkpoints.timing.get(scenario=scenario.folder, key=keys[0])
    return jobs.seconds_a_dataset(results, scenario, keys)


@cache  # the blocks that this run adds must not change its plan
def blocks_of(name):
    scenario = by_wildcard[name]
    stored = blocks.stored_in(results / "replicates" / scenario.folder)
    cores = workflow.resource_settings.nodes or workflow.resource_settings.cores or 1
    seconds, is_alone = partial(measured_seconds, scenario), len(study.scenarios) == 1
    with short_errors():
        planned = blocks.plan(scenario, stored, cores, seconds, is_alone)
    return [f"results/replicates/{scenario.folder}/{block.name}.parquet" for block in planned]


def block_seconds(wildcards):
    block = blocks.Block.named(wildcards.block)
    return len(block.datasets) * jobs.seconds_a_dataset(results, scenario_of(wildcards), block.keys)


def block_minutes(wildcards):
    """With room for a node ten times slower."""
    return 10 + math.ceil(10 * block_seconds(wildcards) / 60)


def block_in_words(wildcards):
    return blocks.Block.named(wildcards.block).in_words(scenario_of(wildcards))


def blocks_for_zip_plot(wildcards):
    files = blocks_of(wildcards.scenario) if wildcards.figure == "zip" else []
    return [file for file in files if blocks.Block.named(Path(file).name).datasets.start == 0]


def intermediates(scenarios):
    """The files of these scenarios that git ignores."""
    kinds = ["summaries", "contrasts", *(["datasets"] if settings.keep_datasets else [])]
    files = [f"results/{kind}/{each.name}.parquet" for each in scenarios for kind in kinds]
    return [
        *files,
        *(partial(lambda name, wildcards: blocks_of(name), each.name) for each in scenarios),
    ]


def in_html_report(file, caption, category):
    """Mark a file for `snakemake --report`, if it can show it."""
    if not file.endswith((".png", ".csv", ".md")):
        return file
    labels = {"file": file.removeprefix("results/")}
    return report(file, f"../report/{caption}.rst", category=category, labels=labels)
