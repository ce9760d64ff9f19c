"""Linking a parse to the concepts of a lexicon, and assigning semantic predicates to its relations."""
