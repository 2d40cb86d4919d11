input:
  lines: false
  encoding: utf-8
  on_error: stop
  text_column: []
  id_column: null
  include: []
  exclude: []
  metadata: null
  chunk: null
  excerpts: true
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
vocabulary:
  min_docs: 1
  max_share: 1.0
  max_words: 100000
