"""The features of the Gaussian kernel."""
