input:
  lines: false
  encoding: utf-8
  on_error: stop
  text_column: []
  id_column: null
  input_format: null
  columns: []
  header_rows: null
  include: []
  exclude: []
  metadata: null
  metadata_id: null
  where: []
  chunk: null
  excerpts: true
  embeddings: null
tokens:
  pretokenized: false
  stopwords:
  - none
  - stopwords.txt
  extra_stopwords: []
  user_words: null
  pattern: null
  stem: en
  phrases: false
  language: null
  lemmas: false
  pos: []
  drop_names: false
  social: null
  drop_boilerplate: false
  dedupe: false
vocabulary:
  min_docs: 1
  max_share: 1.0
  max_words: 100000
model:
  algorithm: plsa
  topics: 2
  themes: null
  seed: 0
  alpha: []
  beta: 0.01
  beta_file: null
  fixed_priors: false
  seed_words: {}
  labels: null
  codebook: null
  max_count: null
  prevalence: null
training:
  iterations: null
  runs: null
  tolerance: null
  forgetting: 0.0
  new_topics: null
  batch_size: null
  tau: 64.0
  kappa: 0.7
gate:
  min_documents: null
  min_coherence: null
  max_perplexity: null
  max_drift: null
