"""How time and memory grow with the corpus, on one machine and on a cluster."""
