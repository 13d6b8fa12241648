"""Histogram trees, in four stages: binning, growing, routing and scoring."""
