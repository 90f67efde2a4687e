# yaml-language-server: $schema=../workflow/schemas/config.schema.json
# A small study to start from. Each scenario gets its own table and figure under results/.

seed: 2017
replicates: 1000

scenarios:
  late_effect:
    model: threshold # or change_point, bivariate_normal
    parameters: {tau: 1.5} # the others keep the paper's values; a list makes a grid
    censoring: {exponential: [0, 40], uniform: [50]} # percent censored
    n: [100, 300]
    methods: [harrell_kang, ipcw_jackknife]

  own_model:
    model: my_models.py:fading_marker
    censoring: {exponential: [0, 30, 60]}
    n: [200]
    methods: [harrell_kang, ipcw_jackknife]
