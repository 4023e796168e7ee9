"""Kernels that read Kaldi's lattices into a table with a row for each arc and each final state."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Table = NDArray[np.int64]  # (4, rows): source, target or FINAL, word, frames
Costs = NDArray[np.float64]  # (2, rows): graph, acoustic

SOURCE, TARGET, WORD, FRAMES = range(4)
FINAL = -1
DONE, MORE, FULL, BAD_LINE, BAD_WEIGHT, SYMBOLIC, BAD_COUNT = range(7)

_SPACE, _NEWLINE, _COMMA, _JOIN, _ZERO = b" \n,_0"
_PLUS, _MINUS, _POINT, _E, _I = b"+-.ei"
_LOWER = 32


@njit(nogil=True, cache=True)
def _weight(cells: NDArray[np.int32], at: int, width: int, compact: bool, costs: Costs, row: int) -> int:
    """Stores the weight at `at` and returns its number of frames."""
    for which in range(2):
        if width == 1:
            costs[which, row] = np.int32(cells[at + which]).view(np.float32)
        else:
            low, high = np.int64(cells[at + 2 * which]), np.int64(cells[at + 2 * which + 1])
            costs[which, row] = np.int64((high << 32) | (low & 0xFFFFFFFF)).view(np.float64)
    return cells[at + 2 * width] if compact else 0


@njit(nogil=True, cache=True)
def scan_binary(
    cells: NDArray[np.int32], states: int, width: int, compact: bool, table: Table, costs: Costs
) -> tuple[int, int, int]:
    """The outcome, cells used and rows filled, for an OpenFst vector body whose floats are `width` cells."""
    at = row = 0
    weight = 2 * width + compact
    for state in range(states):
        if row == table.shape[1]:
            return FULL, at, row
        if at + weight > len(cells):
            return MORE, at, row
        frames = _weight(cells, at, width, compact, costs, row)
        at += weight + frames + 2
        if frames < 0:
            return BAD_COUNT, at, row
        if at > len(cells):
            return MORE, at, row
        if costs[0, row] != np.inf:
            table[SOURCE, row], table[TARGET, row], table[WORD, row], table[FRAMES, row] = (
                state,
                FINAL,
                0,
                frames,
            )
            row += 1
        if cells[at - 1] or cells[at - 2] < 0:
            return BAD_COUNT, at, row
        for _ in range(cells[at - 2]):
            if row == table.shape[1]:
                return FULL, at, row
            if at + 2 + weight > len(cells):
                return MORE, at, row
            frames = _weight(cells, at + 2, width, compact, costs, row)
            table[SOURCE, row], table[WORD, row] = state, cells[at + 1]
            table[FRAMES, row] = frames if compact else cells[at] != 0
            at += 3 + weight + frames
            if frames < 0:
                return BAD_COUNT, at, row
            if at > len(cells):
                return MORE, at, row
            if not 0 <= cells[at - 1] < states:
                return BAD_COUNT, at, row
            table[TARGET, row] = cells[at - 1]
            row += 1
    return DONE, at, row


@njit(nogil=True, cache=True, inline="always")
def _integer(data: Bytes, at: int, stop: int) -> int:
    """-1 if it is not a whole number of a sensible size."""
    value = 0
    if not 0 < stop - at < 11:
        return -1
    for index in range(at, stop):
        if not _ZERO <= data[index] <= _ZERO + 9:
            return -1
        value = 10 * value + data[index] - _ZERO
    return value


@njit(nogil=True, cache=True, inline="always")
def _real(data: Bytes, at: int, stop: int) -> tuple[float, int]:
    """The number before the next comma, or NaN, and where it ends."""
    end = at
    while end < stop and data[end] != _COMMA:
        end += 1
    sign = -1.0 if at < end and data[at] == _MINUS else 1.0
    at += at < end and (data[at] == _MINUS or data[at] == _PLUS)
    if end - at >= 3 and data[at] | _LOWER == _I:
        return sign * np.inf, end
    value, divisor, digits, fraction = 0.0, 1.0, 0, False
    while at < end and data[at] | _LOWER != _E:
        if data[at] == _POINT and not fraction:
            fraction = True
        elif _ZERO <= data[at] <= _ZERO + 9:
            value, digits = 10 * value + (data[at] - _ZERO), digits + 1
            divisor *= 10.0 if fraction else 1.0
        else:
            return np.nan, end
        at += 1
    if at < end:
        signed = at + 1 < end and (data[at + 1] == _MINUS or data[at + 1] == _PLUS)
        exponent = _integer(data, at + 1 + signed, end)
        if exponent < 0:
            return np.nan, end
        value *= 10.0 ** float(-exponent if data[at + 1] == _MINUS else exponent)
    return (sign * value / divisor if digits else np.nan), end


@njit(nogil=True, cache=True)
def scan_text(data: Bytes, at: int, last: bool, table: Table, costs: Costs) -> tuple[int, int, int, bool]:
    """Reads lines up to a blank one: the outcome, where it stopped, rows filled, and whether compact.

    Every line fills one row, so the rows also count the lines before a fault.
    """
    edges = np.zeros((2, 6), np.int64)
    row, compact = 0, True
    while True:
        fields = joins = 0
        while at < len(data) and data[at] != _NEWLINE:
            if data[at] <= _SPACE:
                at += 1
                continue
            if fields == 5:
                return BAD_LINE, at, row, compact
            edges[0, fields], joins = at, 0
            for byte in data[at:]:
                if byte <= _SPACE:
                    break
                joins += byte == _JOIN
                at += 1
            edges[1, fields] = at
            fields += 1
        if at == len(data) and not last:
            return MORE, at, row, compact
        at = min(at + 1, len(data))
        if not fields:
            return DONE, at, row, compact
        if row == table.shape[1]:
            return FULL, at, row, compact

        stop, frames = edges[1, fields - 1], 0
        graph, end = _real(data, edges[0, fields - 1], stop)
        costs[0, row] = costs[1, row] = 0.0
        if end < stop and fields != 3:
            acoustic, end = _real(data, end + 1, stop)
            if np.isnan(graph) or np.isnan(acoustic):
                return BAD_WEIGHT, at, row, compact
            costs[0, row], costs[1, row] = graph, acoustic
            frames = joins + 1 if end + 1 < stop else 0
            fields -= 1
        source = _integer(data, edges[0, 0], edges[1, 0])
        target, word = FINAL, 0
        if fields > 1:
            target = _integer(data, edges[0, 1], edges[1, 1])
            word = _integer(data, edges[0, fields - 1], edges[1, fields - 1])
        if source < 0 or fields in (0, 2, 5) or (fields > 1 and target < 0):
            return BAD_LINE, at, row, compact
        if word < 0:
            return SYMBOLIC, at, row, compact
        if fields == 4 and not frames:
            frames, compact = int(_integer(data, edges[0, 2], edges[1, 2]) != 0), False
        table[SOURCE, row], table[TARGET, row], table[WORD, row], table[FRAMES, row] = (
            source,
            target,
            word,
            frames,
        )
        row += 1


@njit(nogil=True, cache=True)
def frames_at(table: Table, rows: int, start: int, final: int) -> NDArray[np.int64]:
    """Gives FINAL its number, and returns each state's frame: all 0 if the paths disagree about it."""
    first, following = np.full(final + 1, -1, np.int64), np.full(rows, -1, np.int64)
    for row in range(rows):
        following[row], first[table[SOURCE, row]] = first[table[SOURCE, row]], row
        if table[TARGET, row] == FINAL:
            table[TARGET, row] = final
    frame, stack = np.full(final + 1, -1, np.int64), np.full(final + 1, start, np.int64)
    frame[start], size = 0, 1
    while size:
        size -= 1
        row = first[stack[size]]
        while row >= 0:
            target, reached = table[TARGET, row], frame[table[SOURCE, row]] + table[FRAMES, row]
            if frame[target] < 0:
                stack[size] = target
                size += 1
            elif frame[target] != reached and target != final:
                return np.zeros(final + 1, np.int64)
            frame[target] = max(frame[target], reached)
            row = following[row]
    return frame


@njit(nogil=True, cache=True)
def join_frames(table: Table, costs: Costs, rows: int, start: int, final: int) -> None:
    """Stretches each arc over the unbranched wordless frames after it, which are then on no path."""
    entering, leaving = np.zeros(final + 1, np.int64), np.zeros(final + 1, np.int64)
    onward = np.zeros(final + 1, np.int64)
    for row in range(rows):
        entering[table[TARGET, row]] += 1
        leaving[table[SOURCE, row]] += 1
        onward[table[SOURCE, row]] = row
    inner = (entering == 1) & (leaving == 1)
    inner[start] = False
    for state in range(final + 1):
        inner[state] = inner[state] and table[WORD, onward[state]] == 0
    for row in range(rows):
        while not inner[table[SOURCE, row]] and inner[table[TARGET, row]]:
            after = onward[table[TARGET, row]]
            costs[0, row] += costs[0, after]
            costs[1, row] += costs[1, after]
            table[TARGET, row] = table[TARGET, after]
