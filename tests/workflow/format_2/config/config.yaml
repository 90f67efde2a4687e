replicates: 20
keep_datasets: 1
scenarios:
  built_in: {model: threshold, censoring: {weibull: 40}, n: 12, horizon: [none, auto], methods: [harrell_kang, ipcw_jackknife]}
  own: {model: my_models.py:fading_marker, censoring: {score_dependent: 30}, n: 12, methods: ipcw_jackknife}
  clusters: {model: two_phase_clusters, clusters: 30, methods: cluster_jackknife}
