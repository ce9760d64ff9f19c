"""Learned representations for passage search: sentence embeddings, term vectors and word statistics."""
