"""The proof that the Gaussian kernel is universal, carried out on a target."""
