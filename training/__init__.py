"""Scripts that rebuild the models and data files that annotation uses. Not part of the wheel."""
