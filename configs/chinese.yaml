# Chinese text. It is segmented with no setting; this file shows what is worth tuning.
#   topiccli train sample_data/zh -c configs/chinese.yaml -o model
input:
  encoding: utf-8   # older files are often gbk or big5
tokens:
  extra_stopwords: [今天, 昨天]
  # user_words: terms.txt   # a term a line, kept whole
model:
  topics: 6
