"""Arrow releases the GIL, so a long file's blocks and columns are worked on side by side."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bandit_core.data.table import Contents

BLOCK = 1 << 21  # bytes

# Kept between files: a new thread starts with a cold allocator, which costs more than it saves.
POOL = ThreadPoolExecutor(pa.cpu_count(), thread_name_prefix="read")


def by_block(data: Contents, figure: Callable[[NDArray[np.uint8]], Any]) -> list[Any]:
    """A figure for each block of the file's bytes."""
    codes = np.frombuffer(data, np.uint8)
    return list(POOL.map(figure, np.split(codes, range(BLOCK, len(codes), BLOCK))))
