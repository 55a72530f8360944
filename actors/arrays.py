"""Names for the arrays that cross module borders."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Image: TypeAlias = NDArray[np.uint8]
"""Height x width x 3, in OpenCV's order: blue, green, red."""

Boxes: TypeAlias = NDArray[np.float32]
"""One row of x1, y1, x2, y2, score for each person, in pixels."""

Descriptors: TypeAlias = NDArray[np.float32]
"""One row of unit length for each person: what they look like."""

Floats: TypeAlias = NDArray[np.float64]
