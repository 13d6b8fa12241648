"""Base learners made of Gaussian bumps: RBF networks and support vector machines."""
