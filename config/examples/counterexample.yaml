# A new counterexample: `solve` makes the true C indices equal, and censoring parts Harrell's.
# snakemake --cores 2 --configfile config/examples/counterexample.yaml --directory runs/counterexample

scenarios:
  fading_marker:
    model: my_models.py:fading_marker
    parameters: {fade: solve}
    censoring: {exponential: [0, 30, 60], end_of_study: [30]}
    n: [200]
    methods: [harrell_kang, ipcw_jackknife]
