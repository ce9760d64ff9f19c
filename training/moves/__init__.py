"""Training the move model that `indexer.annotate.moves` ships."""
