"""Serializers for results: JSON, export formats and SVG."""
