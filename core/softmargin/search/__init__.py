"""Choosing and blending candidates by cross-validation."""
