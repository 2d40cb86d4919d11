# PLSA by EM:
#   topiccli train sample_data/en -c configs/plsa.yaml -o model
model:
  algorithm: plsa
  topics: 6
training:
  iterations: 200   # at most
  tolerance: 5e-5   # stop when a pass gains less than this share of the log-likelihood
