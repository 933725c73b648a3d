"""Dynamic time warping over a ready cost matrix."""

import numpy as np
import numpy.typing as npt

Indices = npt.NDArray[np.intp]


def best_path(cost: npt.NDArray[np.floating], penalty: float = 0.0) -> tuple[Indices, Indices]:
    """Rows and columns of the cheapest monotonic path from corner to corner; a step off the diagonal adds `penalty`.

    The loop runs over rows, so put the shorter sequence there.
    """
    rows, columns = cost.shape
    total = np.full((rows + 1, columns + 1), np.inf)
    total[0, 0] = 0
    for row in range(rows):
        # A running minimum, less the running cost, settles a whole row's sideways steps at once.
        sideways = np.cumsum(cost[row] + penalty, dtype=np.float64)
        entering = np.minimum(total[row, :-1], total[row, 1:] + penalty) + cost[row]
        total[row + 1, 1:] = np.minimum.accumulate(entering - sideways) + sideways
    path, row, column, at = [], rows, columns, total.item
    while row and column:
        path.append((row - 1, column - 1))
        diagonal, up, left = at(row - 1, column - 1), at(row - 1, column) + penalty, at(row, column - 1) + penalty
        if diagonal <= min(up, left):
            row, column = row - 1, column - 1
        elif up <= left:
            row -= 1
        else:
            column -= 1
    steps = np.array(path[::-1], np.intp)
    return steps[:, 0], steps[:, 1]
