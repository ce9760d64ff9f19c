"""Accuracy and speed, measured on a directory of real data."""
