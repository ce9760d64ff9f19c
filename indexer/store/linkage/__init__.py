"""Record linkage in the store: which records match, and which papers follow from that."""
