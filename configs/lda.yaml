# LDA by collapsed Gibbs sampling:
#   topiccli train sample_data/en -c configs/lda.yaml -o model
vocabulary:
  min_docs: 2       # a word must be in this many documents
  max_share: 0.5    # and in no more than this share of them
model:
  algorithm: lda
  topics: 6
  seed: 0           # the same seed gives the same bytes
  # The priors are learned. To set them yourself:
  # alpha: 0.1
  # beta: 0.01
  # fixed_priors: true
