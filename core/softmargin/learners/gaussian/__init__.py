"""Base learners made of Gaussian basis functions: RBF networks and support vector machines."""
