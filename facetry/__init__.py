"""Code that all other packages share: data models, text handling, settings, errors and downloads."""
