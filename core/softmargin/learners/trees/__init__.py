"""Histogram trees, with a module for each stage from binning to scoring."""
