# Two equally good scores, and subjects with a high x who drop out sooner. The Kaplan–Meier curve of
# censoring is then the wrong weight, so the IPCW difference is biased as well as Harrell's.
# snakemake --cores 2 --configfile config/examples/dependent_censoring.yaml --directory runs/dropout

scenarios:
  dropout:
    model: bivariate_normal
    parameters: {rho: 0}
    censoring:
      exponential: [20, 40, 60]
      score_dependent: {percent: [20, 40, 60], effect_x: 2}
    n: [1000]
    replicates: 2000
    methods: [harrell_kang, ipcw_jackknife]
