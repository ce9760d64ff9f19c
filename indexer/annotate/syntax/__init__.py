"""Part-of-speech tagging and dependency parsing, with corrections for scientific text."""
