"""Facets: their table, their filters, how their values are counted, and how the values are labelled."""
