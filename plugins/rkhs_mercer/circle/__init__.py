"""A kernel and a function on the circle, given by their Fourier coefficients."""
