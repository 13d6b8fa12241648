"""Models in service: finding one by its reference, keeping it in memory, and scoring with it."""
