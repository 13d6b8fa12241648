"""Which rows may validate a model of which others, so that its error is the one that new rows will get."""
