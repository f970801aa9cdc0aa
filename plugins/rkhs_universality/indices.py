"""Multi-indices: the exponents of monomials in several variables."""

import math
from collections.abc import Iterator
from itertools import combinations_with_replacement

Index = tuple[int, ...]


def multi_indices(dimension: int, degree: int) -> Iterator[Index]:
    """Every α with |α| ≤ degree, by rising total degree."""
    for total in range(degree + 1):
        for chosen in combinations_with_replacement(range(dimension), total):
            yield tuple(chosen.count(axis) for axis in range(dimension))


def factorial(index: Index) -> int:
    return math.prod(map(math.factorial, index))


def index_columns(indices: list[Index]) -> dict[str, list[int]]:
    columns = {f"alpha{i + 1}": list(column) for i, column in enumerate(zip(*indices, strict=True))}
    return columns | {"degree": list(map(sum, indices))}
