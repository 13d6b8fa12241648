"""Boosters: how rows and hypotheses get their weights."""
