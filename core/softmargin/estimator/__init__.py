"""`softmargin.Classifier`: a scikit-learn estimator. Each module adds one group of its methods."""
