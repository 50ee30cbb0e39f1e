"""What artists show, as arrays: paths in three dimensions, markers, and their styles."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, TypeVar

import numpy as np
from matplotlib.path import Path
from numpy.typing import NDArray

from .._arrays import Floats
from ._private import Dashes


class Pen(NamedTuple):
    """What all the strokes of one call of a renderer share."""

    cap: Any
    join: Any
    antialiased: bool


class Stamp(NamedTuple):
    """A marker's shape, at a size of one point."""

    path: Path
    pen: Pen
    dashes: Dashes
    snap: bool | None


def _objects(values: Sequence[Any]) -> NDArray[np.object_]:
    return np.fromiter(values, object, len(values))


def cycled(values: Any, count: int) -> NDArray[Any]:
    """`count` rows, which repeat `values` as matplotlib repeats a collection's styles."""
    array = values if isinstance(values, np.ndarray) else _objects(values)
    return array if len(array) == count else array[np.arange(count) % len(array)]


@dataclass
class Paths:
    """All arrays but the first two have a row for each path. Lengths are in points."""

    vertices: Floats
    codes: NDArray[np.uint8]
    lengths: NDArray[np.intp]
    fills: Floats
    strokes: Floats
    widths: Floats
    dashes: NDArray[np.object_]
    pens: NDArray[np.object_]
    lifted: NDArray[np.bool_]
    """Whether it is a curve, which may have been sampled from a surface, and not a face's edge."""


@dataclass
class Markers:
    """Each array has a row for each marker. Lengths are in points."""

    centers: Floats
    fills: Floats
    strokes: Floats
    widths: Floats
    sizes: Floats
    stamps: NDArray[np.object_]


_Table = TypeVar("_Table", Paths, Markers)


def _joined(empty: _Table, parts: Sequence[Paths | Markers]) -> _Table:
    alike = [empty, *(part for part in parts if type(part) is type(empty))]
    columns = ([getattr(part, field.name) for part in alike] for field in fields(empty))
    return type(empty)(*map(np.concatenate, columns))


def join(parts: Sequence[Paths | Markers]) -> tuple[Paths, Markers]:
    points, colors, lengths, objects = np.empty((0, 3)), np.empty((0, 4)), np.empty(0), _objects([])
    codes, counts, flags = np.empty(0, np.uint8), np.empty(0, np.intp), np.empty(0, bool)
    paths = Paths(points, codes, counts, colors, colors, lengths, objects, objects, flags)
    markers = Markers(points, colors, colors, lengths, lengths, objects)
    return _joined(paths, parts), _joined(markers, parts)


class Geometry(NamedTuple):
    """All that the tree depends on, as the native module takes it."""

    vertices: Floats
    codes: NDArray[np.uint8]
    lengths: NDArray[np.uint32]
    filled: NDArray[np.bool_]
    stroked: NDArray[np.bool_]
    markers: Floats

    @staticmethod
    def of(paths: Paths, markers: Markers) -> "Geometry":
        # An edge in its opaque face's own colour is there only to hide seams, and we have none.
        caulk = (
            (paths.strokes == paths.fills).all(axis=1)
            & (paths.fills[:, 3] == 1)
            & (paths.widths <= 1.5)
        )
        return Geometry(
            np.ascontiguousarray(paths.vertices),
            paths.codes,
            paths.lengths.astype(np.uint32),
            paths.fills[:, 3] > 0,
            (paths.strokes[:, 3] > 0) & (paths.widths > 0) & (paths.lifted | ~caulk),
            np.ascontiguousarray(markers.centers),
        )

    def equals(self, other: "Geometry") -> bool:
        pairs: Iterable[tuple[Any, Any]] = zip(self, other, strict=True)
        return all(ours.tobytes() == theirs.tobytes() for ours, theirs in pairs)
