"""Segmentation of text into headings, sentences and tokens, and detection of language and abbreviations."""
