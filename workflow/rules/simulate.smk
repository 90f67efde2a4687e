# Config → cells → replicates. A job is named by a digest of its work, so it never goes stale.


rule compile:
    output:
        touch(receipt_path("compile", "{kind}-{job}")),
    priority: 2
    resources:
        mem_mb=1000,
        runtime=10,
    message:
        "Compile the {wildcards.kind} kernels, unless they are cached"
    script:
        "../scripts/compile.py"


rule calibrate:
    output:
        receipt_path("calibrate", "{job}"),
    priority: 1
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        populations=lambda wildcards: plan.calibrations[wildcards.job],
    message:
        "Solve the censoring and find the population values"
    script:
        "../scripts/calibrate.py"


rule simulate:
    input:
        lambda wildcards: receipts("calibrate", plan.calibrations_for(wildcards.job)),
        lambda wildcards: receipts("compile", plan.kernels_for(wildcards.job)),
    output:
        receipt_path("simulate", "{job}"),
    resources:
        mem_mb=1000,
        # Minutes, with room for a node ten times slower than the estimate.
        runtime=lambda wildcards: 10 + math.ceil(seconds(plan.batches[wildcards.job]) / 6),
    params:
        parts=lambda wildcards: plan.batches[wildcards.job],
    message:
        "Draw and test a batch of replicates"
    script:
        "../scripts/simulate.py"
