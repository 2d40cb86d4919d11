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
