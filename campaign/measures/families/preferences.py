"""Measures of preference judgments."""
