"""A trained model, its scorer and its file."""
