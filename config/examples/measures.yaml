# Do the default intervals of every measure cover, for one model and for the gain of another?
# snakemake --cores 2 --configfile config/examples/measures.yaml --directory runs/measures

scenarios:
  measures:
    model: measures.py:two_models
    targets: [old, new - old]
    measure: all
    horizon: 1
    threshold: 0.2 # of the net benefit
    censoring: {exponential: [30, 70]}
    n: [200, 1000]
    replicates: 2000
    methods: [ipcw_jackknife]
