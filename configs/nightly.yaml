# For a job that nobody watches; see docs/unattended.md. The figures suit sample_data/en.
#   topiccli alerts model text -q; topiccli train text -c nightly.yaml --from model -o model -q >/dev/null
input:
  on_error: skip        # one bad file must not stop the night; skipped.csv lists it
model:
  topics: 6             # on the first night; a new subject adds one
gate:                   # a model that fails is not published, and the run exits 3
  min_documents: 50
  min_coherence: 0.1    # mean NPMI
  max_perplexity: 400   # on a tenth of the documents, which no night trains on
  max_drift: 0.3        # 1 - cosine, for the topic that changed most
