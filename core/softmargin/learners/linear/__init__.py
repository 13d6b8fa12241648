"""Linear models over the n-grams of text columns, with the other columns beside them."""
