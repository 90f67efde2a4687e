# yaml-language-server: $schema=../workflow/schemas/config.schema.json
# The study that `snakemake --cores N` runs. To add a scenario, copy one and rename it; only that
# scenario is computed. docs/config.md lists every key.

seed: 2017
replicates: 5000 # `--config replicates=200` gives a quick run
keep_datasets: 3 # the first replicates of each cell to store in results/datasets, or `all`

scenarios:
  # ---- Han, Zhang and Shao (2017), Tables 1–4 ---------------------------------------------------
  # Parameters that are not given keep the paper's values. Censoring is in percent.
  #
  # `orientation: sample` turns each score, in each replicate, so that its C is at least ½. The
  # paper does not say so, but its numbers follow only then (see docs/errata.md). It
  # biases C upward: leave it out of scenarios of your own.
  table1:
    published_table: 1
    model: change_point
    censoring: &both_laws {exponential: [0, 10, 20, 33, 50], uniform: [10, 20, 33, 50]}
    n: [100, 200, 500]
    methods: [harrell_kang]
    orientation: sample

  table2:
    published_table: 2
    model: threshold
    censoring: *both_laws
    n: [100, 200, 500]
    methods: [harrell_kang]
    orientation: sample

  table3:
    published_table: 3
    model: [change_point, threshold]
    censoring: &seven_levels {exponential: [0, 10, 20, 33, 50, 65, 80]}
    n: [100]
    methods: [harrell_kang, ipcw_perturbation]
    orientation: sample
    refit_cox: true # Uno's procedure also perturbs a Cox model of each score
    lagged_hazard: true # as R's survC1 perturbs the censoring curve

  table4:
    published_table: 4
    model: [change_point, threshold]
    censoring: *seven_levels
    n: [200, 400]
    methods: [harrell_kang, ipcw_perturbation]
    orientation: sample
    refit_cox: true
    lagged_hazard: true

  # ---- Which test holds its level? --------------------------------------------------------------
  headline: # the usual test, IPCW over all time, and IPCW as deltac runs it by default
    model: [change_point, threshold]
    censoring: {exponential: [0, 20, 50, 65, 80]}
    n: [200, 1000]
    replicates: 2000
    methods:
      - harrell_kang
      - ipcw_jackknife: {name: "IPCW, no horizon"}
      - ipcw_jackknife: {name: "IPCW, automatic horizon (the default)", horizon: auto}

  methods: # the cells of Tables 3–4, with the scores' direction fixed
    model: [change_point, threshold]
    censoring: *seven_levels
    n: [100, 200, 400]
    methods: &five_methods
      [harrell_kang, harrell_jackknife, ipcw_analytic, ipcw_perturbation, ipcw_jackknife]

  horizon: # follow-up cannot see late pairs, but can estimate C up to a horizon
    model: threshold
    horizon: 0.3
    censoring: {exponential: [80]}
    n: [100, 200, 400]
    methods: [ipcw_analytic, ipcw_jackknife]

  control: # Remark 1: the scores are alike at every time, so Harrell's test is valid
    model: bivariate_normal
    censoring: {exponential: [0, 20, 50, 80]}
    n: [200]
    methods: [harrell_kang, ipcw_jackknife]

  validity: # the default test under the censoring that real studies have
    model: [change_point, threshold, bivariate_normal]
    censoring:
      exponential: &four_levels [33, 50, 80, 90]
      uniform: *four_levels
      end_of_study: *four_levels
      trial: *four_levels # staggered entry, a closing date and dropout
    horizon: auto # each replicate is judged against the truth up to its own horizon
    n: [200, 1000]
    replicates: 2000
    methods: [ipcw_jackknife]

  periods: # do the scores differ early, midway or late, and does the advantage change?
    model: [bivariate_normal, change_point, threshold]
    censoring: {exponential: [20, 50, 80]}
    horizon: auto
    n: [100, 400]
    replicates: 2000
    methods: [periods_any, periods_change]

  # ---- Which test finds a difference? -----------------------------------------------------------
  power: # y is the noisier score at all times
    model: bivariate_normal
    parameters: {sigma2_sq: [1.5, 2]}
    censoring: {exponential: [0, 20, 50, 80]}
    horizon: [none, auto]
    n: [200]
    methods: *five_methods

  power_heavy: # the same in a large cohort with few events
    model: bivariate_normal
    parameters: {sigma2_sq: 2}
    censoring: {exponential: [80, 90]}
    horizon: [none, auto]
    n: [1000]
    methods: [harrell_kang, ipcw_jackknife]

  power_late: # y is the better score overall, but x is better early
    model: threshold
    parameters: {tau: 0.4}
    censoring: {exponential: [0, 20, 50, 80]}
    horizon: [none, auto]
    n: [200]
    methods: *five_methods

  # ---- The AUC under two-phase cluster sampling (Wu 2021); the design is our own ---------------
  auc:
    model: two_phase_clusters
    parameters: {rho_disease: [0, 0.5, 0.8], rho_test: [0, 0.5, 0.8]}
    clusters: [50, 200, 1000]
    methods: [complete_case, independent, cluster, cluster_jackknife]
