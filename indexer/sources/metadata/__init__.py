"""Parsing and normalization of bibliographic values, independent of any file format."""
