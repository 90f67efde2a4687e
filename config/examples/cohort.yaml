# Resample a cohort's rows. The truth is its own IPCW estimate up to the horizon.
# snakemake --cores 2 --configfile config/examples/cohort.yaml --directory runs/cohort

scenarios:
  pilot:
    model: cohort
    parameters:
      file: ../../examples/simulated_cohort.csv
      time: years
      event: died
      x: early_marker
      y: weak_marker
    horizon: 5
    n: [100, {power: 0.8}]
    replicates: 2000
    methods: [ipcw_jackknife, harrell_kang]

  planned: # the pilot's errors, and a difference that you name
    model: cohort
    parameters:
      file: ../../examples/simulated_cohort.csv
      time: years
      event: died
      x: early_marker
      y: weak_marker
    horizon: 5
    difference: 0.05
    n: {power: 0.8}
    replicates: 2000
    methods: [ipcw_jackknife]
