"""What a model keeps of its training rows' distribution, and how far other rows are from it."""
