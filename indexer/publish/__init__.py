"""Converts annotated papers to Solr rows, and manages the generations that hold them."""
