"""Sentence encoders: finding their files, and running them with ONNX Runtime."""
