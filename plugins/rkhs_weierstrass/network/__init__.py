"""Networks with one hidden layer, constructed rather than trained."""
