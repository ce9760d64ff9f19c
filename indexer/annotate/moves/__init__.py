"""Rhetorical moves: whether a sentence is background, objective, method, result or conclusion."""
