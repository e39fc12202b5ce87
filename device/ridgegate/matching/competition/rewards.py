"""The round robin: at each cell of the mark, a print earns the share of competitors it beats."""

import numpy as np

from ridgegate.arrays import Array

LEVELS = 64  # misses closer than this are ties


def rewards_of(misses: Array, competitors: slice) -> Array:
    """From a row of misses for each print, a row of rewards. Nobody competes with itself."""
    levels = np.rint(misses * (LEVELS - 1)).astype(np.intp)
    cells = np.arange(levels.shape[1])
    rivals = levels[competitors]
    ties = np.bincount((rivals * len(cells) + cells).ravel(), minlength=LEVELS * len(cells))
    ties = ties.reshape(LEVELS, -1)
    won = (len(rivals) - ties.cumsum(0) + ties / 2)[levels, cells]
    met = np.full((len(levels), 1), len(rivals))
    won[competitors] -= 0.5
    met[competitors] -= 1
    result: Array = won / met
    return result
