# How far are Harrell's and the IPCW C index from one score's true C as censoring grows?
# After Uno et al. (2011), and scikit-survival's guide to evaluating survival models.
# snakemake --cores 2 --configfile config/examples/one_score.yaml --directory runs/one_score

scenarios:
  one_score:
    model: one_score.py:one_marker
    targets: [marker]
    censoring: {uniform: [10, 25, 40, 50, 60, 70]}
    n: [100, 1000]
    replicates: 2000
    methods: [harrell_jackknife, ipcw_jackknife]
