"""The eigenproblem ∫k(x, y)φ(y)dμ(y) = λφ(x). `solve.spectrum_of` picks the method."""
