"""Base learners: each turns weighted rows into one hypothesis."""
