"""Text decoding, normalization and conversion of markup to Unicode."""
