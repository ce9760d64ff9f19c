"""Extraction of terms, and of the terms nested in them, from noun phrases."""
