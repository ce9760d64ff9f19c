"""Normalizing words, labels and texts, so that the spellings of a name share one key."""
