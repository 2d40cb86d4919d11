"""Stores and models as folders: the manifest, whole reads, the lock and publishing."""
