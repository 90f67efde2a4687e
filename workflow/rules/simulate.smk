# Config → truths → replicates. A `key` is a digest of the settings and the code behind a file.


rule truths:
    input:
        lost_records("truths/{scenario}.json", data_key),
    output:
        "results/truths/{scenario}.json",
    log:
        "results/logs/truths/{scenario}.log",
    priority: 1000  # a scenario that cannot run fails before the others have replaced anything
    threads: lambda wildcards: 8 if scenario_of(wildcards).solves_n_with_users_method else 1
    resources:
        mem_mb=lambda wildcards, threads: 1000 * threads,
        runtime=lambda wildcards: 1440 if scenario_of(wildcards).solves_n else 120,
    params:
        key=data_key,
        scenario=scenario_of,
        results=results,
    message:
        "{wildcards.scenario}: solve the settings and find the true values"
    script:
        "../scripts/truths.py"


checkpoint timing:
    input:
        truths_if_sizes_are_solved,
    output:
        "results/timings/{scenario}/{key}.json",
    log:
        "results/logs/timings/{scenario}/{key}.log",
    priority: 1000
    resources:
        mem_mb=1000,
        runtime=240,
    params:
        scenario=scenario_of,
        results=results,
    message:
        "{params.scenario.name}: time a method of your own, to size its blocks"
    script:
        "../scripts/timing.py"


# A block's name holds its keys, so it is never out of date, whatever happens to the truths.
rule replicates:
    input:
        truths=lambda wildcards: ancient(truths_of(wildcards)),
    output:
        "results/replicates/{scenario}/{block}.parquet",
    log:
        "results/logs/replicates/{scenario}/{block}.log",
    priority: lambda wildcards: 1 + min(round(block_seconds(wildcards)), 900)  # the longest first
    resources:
        mem_mb=1000,
        runtime=block_minutes,
    params:
        scenario=scenario_of,
        results=results,
        work=block_in_words,
    message:
        "{params.scenario.name}: draw and test {params.work}"
    script:
        "../scripts/replicates.py"
