"""Checks on what callers pass, whose errors name the argument."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.uint32]
Faces = ArrayLike | Sequence[Sequence[int]]


class Mesh(NamedTuple):
    """Polygons over shared vertices, as the native module takes them."""

    vertices: Floats
    single_precision: bool
    corners: Indices
    starts: Indices


def numbers(name: str, value: ArrayLike) -> NDArray[Any]:
    """An array of real numbers, with NaN for any that are masked."""
    try:
        array = np.asanyarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be an array with rows of one length") from error
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    if np.ma.is_masked(array):
        array = np.ma.filled(array.astype(np.result_type(array, np.float32)), np.nan)
    return np.asarray(array)


def _shaped(name: str, value: ArrayLike, shape: tuple[int, ...]) -> NDArray[Any]:
    array = numbers(name, value)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, not {array.tolist()}")
    return array


def vector(name: str, value: ArrayLike | None) -> list[float] | None:
    return None if value is None else [float(part) for part in _shaped(name, value, (3,))]


def transform(value: ArrayLike | None) -> list[list[float]]:
    matrix = np.eye(4) if value is None else _shaped("transform", value, (4, 4))
    if not np.allclose(matrix[3], [0, 0, 0, 1], rtol=0, atol=1e-9):
        raise ValueError(
            f"transform's last row must be [0, 0, 0, 1], not {matrix[3].tolist()}: "
            "the translation goes in the last column"
        )
    return [[float(entry) for entry in row] for row in matrix]


def _corners(faces: Faces) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """All the faces' corners, and how many each face has."""
    try:
        table = np.asarray(faces)
    except ValueError:
        ragged: Any = faces
        try:
            return np.array(list(chain.from_iterable(ragged))), np.array(list(map(len, ragged)))
        except (TypeError, ValueError) as error:
            raise ValueError("faces must be a list of lists of indices") from error
    if table.size == 0:
        return np.empty(0, np.intp), np.empty(0, np.intp)
    if table.ndim != 2:
        raise ValueError(f"faces must have shape (faces, corners), not {table.shape}")
    return table.ravel(), np.full(len(table), table.shape[1])


def points(vertices: ArrayLike) -> tuple[Floats, bool]:
    """Rows of three coordinates, and whether they came in single precision."""
    positions = numbers("vertices", vertices)
    if positions.size == 0:
        positions = positions.reshape(0, 3)
    if positions.ndim != 2 or positions.shape[1] != 3:
        raise ValueError(f"vertices must have shape (n, 3), not {positions.shape}")
    single = positions.dtype.kind == "f" and positions.dtype.itemsize < 8
    return np.ascontiguousarray(positions, np.float64), single


def mesh(vertices: ArrayLike, faces: Faces) -> Mesh:
    positions, single = points(vertices)
    corners, lengths = _corners(faces)
    if corners.dtype.kind not in "iu":
        raise TypeError(f"faces must hold integers, not {corners.dtype}")
    for face in np.flatnonzero(lengths < 3)[:1]:
        raise ValueError(f"faces[{face}] has {lengths[face]} corners, and needs at least 3")
    starts = np.concatenate([[0], np.cumsum(lengths)])
    for corner in np.flatnonzero((corners < 0) | (corners >= len(positions)))[:1]:
        face = np.searchsorted(starts, corner, side="right") - 1
        raise IndexError(
            f"faces[{face}] refers to vertex {corners[corner]}, "
            f"but there are {len(positions)} vertices"
        )
    return Mesh(positions, single, corners.astype(np.uint32), starts.astype(np.uint32))
