"""Names for the kinds of array and value that pass between modules."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Floats32: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bytes: TypeAlias = NDArray[np.uint8]
Mask: TypeAlias = NDArray[np.bool_]

# Encoded features, (rows, columns) in C order. NaN is missing, and a category is its code.
Matrix: TypeAlias = NDArray[np.float32]

# A class as the user wrote it. Arrays of labels hold positions in a list of these.
Label: TypeAlias = bool | int | float | str
