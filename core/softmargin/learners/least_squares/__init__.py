"""A least-squares SVM that learns its own metric: the smooth candidate of `auto`."""
