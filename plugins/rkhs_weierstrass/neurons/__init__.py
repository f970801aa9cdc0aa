"""Networks with one hidden layer, and their least-squares weights."""
