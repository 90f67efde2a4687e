# One score's C index up to time 1, when censoring depends on covariates. Kaplan–Meier weights
# assume that it does not, and a Cox model of censoring allows it. After Gerds et al. (2013).
# snakemake --cores 2 --configfile config/examples/informative_censoring.yaml --directory runs/informative

scenarios:
  informative_censoring:
    model: informative_censoring.py:two_covariates
    targets: [prediction]
    horizon: 1
    n: 500
    replicates: 2000
    cases:
      - censoring: {informative_censoring.py:dropout: {percent: 40, strength: 0}}
      - censoring: {informative_censoring.py:dropout: {percent: 40, strength: 0.5}}
      - censoring: {informative_censoring.py:dropout: {percent: 40, strength: 1}}
    methods:
      - harrell_jackknife
      - ipcw_jackknife: {name: Kaplan–Meier weights}
      - ipcw_jackknife: {name: Cox weights, censoring_covariates: [age, treated]}
