"""The ranking methods of the evidence finder, and their comparison."""
