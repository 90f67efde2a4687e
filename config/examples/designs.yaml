# Coverage under each study design, beside an analysis that ignores the design.
# snakemake --cores 2 --configfile config/examples/designs.yaml --directory runs/designs

replicates: 2000
horizon: auto

scenarios:
  weights:
    model: designs.py:two_phase
    censoring: &two_levels {exponential: [30, 60]}
    n: [1000] # in the first phase
    methods: [ipcw_jackknife, {ipcw_jackknife: {ignore: weights, name: ignored}}]

  strata:
    model: designs.py:centres
    censoring: *two_levels
    n: [400]
    methods: [ipcw_jackknife, {ipcw_jackknife: {ignore: strata, name: ignored}}]

  small_strata:
    model: designs.py:matched_sets
    parameters: {size: [2, 20]}
    censoring: {exponential: [50]}
    horizon: 2
    n: [2000]
    methods: [ipcw_jackknife, {ipcw_jackknife: {censoring_curve: separate, name: separate}}]

  clusters:
    model: designs.py:families
    censoring: *two_levels
    n: [200, 800] # 50 and 200 families
    methods: [ipcw_jackknife, {ipcw_jackknife: {ignore: cluster, name: ignored}}]

  competing_risks:
    model: designs.py:competing_death
    censoring: *two_levels
    n: [400]
    methods: [ipcw_jackknife, {ipcw_jackknife: {ignore: cause, name: ignored}}]

  delayed_entry:
    model: designs.py:late_entry
    censoring: *two_levels
    n: [800] # of whom some leave before they would enter
    methods: [ipcw_jackknife, {ipcw_jackknife: {ignore: entry, name: ignored}}]

  age_scale:
    model: designs.py:ages
    censoring: {designs.py:years_after_entry: {scale: 1}}
    n: [200, 800, 3000]
    methods: [ipcw_jackknife]

  auc_over_time:
    model: designs.py:cohort_of
    measure: auc
    horizon: [0.25, 1]
    censoring: *two_levels
    n: [400]
    methods: [ipcw_jackknife]

  few_controls: # about eight, or six, are event-free and still followed; an AUC needs five
    model: [designs.py:cohort_of, designs.py:competing_death]
    measure: auc
    horizon: 1
    censoring: {exponential: {scale: 0.35}}
    n: [400]
    methods: [ipcw_jackknife]
