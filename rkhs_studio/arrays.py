"""Names for the array types in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Vector = Floats
Matrix = Floats
Indices = NDArray[np.intp]
Array = NDArray[Any]
