# For a job that nobody watches; see docs/unattended.md. The figures suit sample_data/en.
#   topiccli train text -c nightly.yaml --from model -o model -q
input:
  on_error: skip        # one bad file must not stop the night; skipped.csv lists it
model:
  topics: 6
gate:                   # a model that fails is not published, and the run exits 3
  min_documents: 50
  min_coherence: 0.1    # mean NPMI
  max_perplexity: 400   # on a tenth of the documents, which no night trains on
  max_drift: 0.3        # 1 - cosine, for the topic that changed most
