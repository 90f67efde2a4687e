# Does an added marker improve a Cox model? Cross-validation, beside the comparison in sample.
# snakemake --cores 2 --configfile config/examples/fitted_models.yaml --directory runs/fitted

replicates: 1000
horizon: auto

scenarios:
  noise_markers: &noise_markers
    model: markers.py:markers
    censoring: &two_levels {exponential: [40, 70]}
    n: [300]
    methods:
      - cross_validated:
          name: cross_validated
          base: &base [a, b, c]
          added: &noise [m1, m2, m3, m4, m5, m6, m7, m8, m9, m10, m11, m12, m13, m14, m15]
      - in_sample: {name: in_sample, base: *base, added: *noise}

  real_marker: &real_marker
    model: markers.py:markers
    parameters: {beta: 0.5}
    censoring: *two_levels
    n: [300]
    methods:
      - cross_validated: {name: cross_validated, base: *base, added: [m1]}
      - in_sample: {name: in_sample, base: *base, added: [m1]}

  noise_markers_brier: {<<: *noise_markers, measure: brier, horizon: 0.5}
  real_marker_brier: {<<: *real_marker, measure: brier, horizon: 0.5}
