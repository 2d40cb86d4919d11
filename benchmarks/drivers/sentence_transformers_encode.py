"""Encode each JSON list of texts on standard input, save the vectors, and print the seconds."""

import json
import sys
import time

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

name, threads, folder = sys.argv[1:]
torch.set_num_threads(int(threads))
model = SentenceTransformer(name, device="cpu")
for line in sys.stdin:
    texts = json.loads(line)
    cpu, wall = time.process_time(), time.perf_counter()
    vectors = model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
    seconds = {"cpu": time.process_time() - cpu, "wall": time.perf_counter() - wall}
    np.save(f"{folder}/vectors.npy", vectors)
    print(json.dumps(seconds), flush=True)
