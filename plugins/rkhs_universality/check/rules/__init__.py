"""Rules that prove a kernel universal. Each gives a `DenseSubalgebra`, and `closure.py` applies them."""
