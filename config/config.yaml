# yaml-language-server: $schema=../workflow/schemas/config.schema.json
# The study that `snakemake --cores N` runs. To add a scenario, copy one and rename it; only new
# cells are computed. docs/config.md lists every key.

seed: 2017
replicates: 5000 # `--config replicates=200` gives a quick run
keep_datasets: 3 # the first replicates of each cell to store in results/datasets, or `all`

scenarios:
  # ---- Han, Zhang and Shao (2017), Tables 1–4 ---------------------------------------------------
  # Parameters that are not given keep the paper's values. Censoring is in percent.
  #
  # `orientation: sample` turns each score, in each replicate, so that its C is at least ½. The
  # paper does not say so, but its numbers follow only then (see `fixed_orientation` below). It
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

  power: # y is the noisier score at all times
    model: bivariate_normal
    parameters: {sigma2_sq: [1.5, 2]}
    censoring: {exponential: [0, 20, 50, 80]}
    n: [200]
    methods: *five_methods

  power_late: # y is the better score overall, but x is better early
    model: threshold
    parameters: {tau: 0.4}
    censoring: {exponential: [0, 20, 50, 80]}
    n: [200]
    methods: *five_methods

  # ---- The AUC under two-phase cluster sampling (Wu 2021); the design is our own ---------------
  auc:
    model: two_phase_clusters
    parameters: {rho_disease: [0, 0.5, 0.8], rho_test: [0, 0.5, 0.8]}
    clusters: [50, 200, 1000]
    methods: [complete_case, independent, cluster, cluster_jackknife]

  # ---- Evidence on where the paper is silent or wrong (docs/errata.md) --------------------------
  # The report compares these with the published numbers too. A `cause` may explain a difference;
  # a `hypothesis` is only reported.
  cut_times:
    cause: R's survC1 cuts times to three decimals, which ties the events just after τ
    model: change_point
    time_resolution: 0.001
    censoring: *seven_levels
    n: [100, 200, 400]
    methods: [ipcw_perturbation]
    orientation: sample
    refit_cox: true
    lagged_hazard: true

  fixed_orientation:
    hypothesis: The scores kept their direction
    model: change_point
    censoring: {exponential: [50, 65, 80]}
    n: [100, 200]
    methods: [harrell_kang]

  no_cox_refit:
    hypothesis: The perturbation refitted no Cox model
    model: change_point
    censoring: *seven_levels
    n: [100]
    methods: [ipcw_perturbation]
    orientation: sample
    lagged_hazard: true

  no_lag:
    hypothesis: The perturbation did not lag the censoring hazard
    model: threshold
    censoring: {exponential: [33, 50, 65, 80]}
    n: [100, 200]
    methods: [ipcw_perturbation]
    orientation: sample
    refit_cox: true

  other_tau:
    hypothesis: The one-shot columns used another τ
    model: change_point
    parameters: {tau: [8.4, 8.7]}
    censoring: {exponential: [0, 20, 50]}
    n: [100, 200]
    methods: [harrell_kang]
    orientation: sample

  cut_times_other_tau:
    hypothesis: The IPCW columns used cut times and another τ
    model: change_point
    parameters: {tau: 8.4}
    time_resolution: 0.001
    censoring: {exponential: [0, 20, 50]}
    n: [200, 400]
    methods: [ipcw_perturbation]
    orientation: sample
    refit_cox: true
    lagged_hazard: true

  cut_times_mid_step:
    hypothesis: The IPCW columns used cut times, and a τ that prints as 8.59 but lies between cuts
    model: change_point
    parameters: {tau: 8.5905}
    time_resolution: 0.001
    censoring: *seven_levels
    n: [400]
    methods: [ipcw_perturbation]
    orientation: sample
    refit_cox: true
    lagged_hazard: true

  ipcw_horizon:
    hypothesis: The IPCW columns used a horizon just after τ
    model: change_point
    horizon: 8.7
    censoring: {exponential: [0, 20, 50]}
    n: [200]
    methods: [ipcw_perturbation]
    orientation: sample
    refit_cox: true
    lagged_hazard: true
