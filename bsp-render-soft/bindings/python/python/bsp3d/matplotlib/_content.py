"""All that an axes shows, in one table, and as the native module takes it."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import NDArray

from .._arrays import Floats, Indices
from ._parts import Clip, Markers, Outlines, Paths, Pen, cycled
from ._view import View

Flags = NDArray[np.bool_]

_WIDEST_SEAM_EDGE = 1.5
"""In points. A wider edge in its face's own colour is there to be seen."""
_WIDEST_PLAIN_END = 2.1
"""In pixels. On a wider line, the shape of a cap or a join shows."""


class Geometry(NamedTuple):
    """All that the tree depends on."""

    outlines: Outlines
    filled: Flags
    edged: Flags

    def equals(self, other: "Geometry") -> bool:
        ours: list[Any] = [*self.outlines, self.filled, self.edged]
        theirs: list[Any] = [*other.outlines, other.filled, other.edged]
        return all(a.tobytes() == b.tobytes() for a, b in zip(ours, theirs, strict=True))


class StyledView(NamedTuple):
    """A view, and all that may change while the tree is kept. Lengths are in pixels."""

    matrix: list[list[float]]
    limits: list[list[float]]
    size: tuple[int, int]
    lift: float
    # For each of the tree's paths:
    fills: Floats
    stencils: Indices
    """One more than its stencil's number, or 0."""
    # For each of those, and then each of these:
    curves: Outlines
    strokes: Floats
    widths: Floats
    pens: Indices
    lifted: Flags
    hide_seams: Flags
    simple: Flags
    """Whether our own painter, which knows only round, solid pens, draws it as matplotlib does."""
    # For each pen:
    pen_reaches: list[float]
    pens_round: list[bool]
    # For each marker:
    centers: Floats
    diameters: Floats
    reaches: Floats
    batches: Indices


def _column(parts: Iterable[Any], *row: int, dtype: type = float) -> NDArray[Any]:
    return np.ascontiguousarray(np.concatenate([np.empty((0, *row), dtype), *parts]), dtype)


def _union(clips: Iterable[Clip]) -> Clip:
    boxes = [None if clip is None else Bbox.from_extents(*clip) for clip in set(clips)]
    known = [box for box in boxes if box is not None]
    return tuple(Bbox.union(known).extents) if known and len(known) == len(boxes) else None


def _greatest_at_each(points: Floats, values: Floats) -> Floats:
    """For each point, the greatest of the values of those that coincide with it."""
    if (values == values[:1]).all():
        return values
    order, greatest = np.lexsort(points.T), np.empty_like(values)
    is_first = np.pad(
        (points[order[1:]] != points[order[:-1]]).any(axis=1), (1, 0), constant_values=True
    )
    greatest[order] = np.fmax.reduceat(values[order], np.flatnonzero(is_first))[
        is_first.cumsum() - 1
    ]
    return greatest


class Content:
    """Its paths are those of the surfaces, and then those of the curves."""

    def __init__(self, parts: Sequence[Paths | Markers]) -> None:
        paths = [part for part in parts if isinstance(part, Paths)]
        self.surfaces = [part for part in paths if part.filled.any()]
        self.curves = [part for part in paths if not part.filled.any()]
        self.batches = [part for part in parts if isinstance(part, Markers)]
        self.stencils = [part.stencil for part in self.surfaces if part.stencil]
        self.paths = paths = self.surfaces + self.curves

        numbers: dict[Pen, int] = {}
        pens = ([numbers.setdefault(pen, len(numbers)) for pen in part.pens] for part in paths)
        pairs = zip(pens, paths, strict=True)
        self.pen_numbers = _column(
            (cycled(np.array(own), len(it.fills)) for own, it in pairs), dtype=np.uint32
        )
        self.pens = list(numbers)
        self.fills = _column((part.fills for part in paths), 4)
        self.strokes = _column((part.strokes for part in paths), 4)
        self.widths = _column(part.widths for part in paths)
        self.centers = _column((batch.centers for batch in self.batches), 3)
        # Markers at one point are one ball, or a large one would swallow those that are put on it.
        diameters = _column(batch.diameters for batch in self.batches)
        self.diameters = _greatest_at_each(self.centers, diameters)
        self.face_clip = _union(part.pens[0].clip for part in self.surfaces)
        self.clip = _union([*(pen.clip for pen in self.pens), *(it.clip for it in self.batches)])

    def apply_stroke(self, gc: GraphicsContextBase, path: int) -> GraphicsContextBase:
        """Gives `gc` the colour and the width of a path's stroke."""
        gc.set_foreground(tuple(self.strokes[path].tolist()), isRGBA=True)
        gc.set_linewidth(self.widths[path])
        return gc

    def geometry(self) -> Geometry:
        filled = _column((part.filled for part in self.surfaces), dtype=bool)
        edged = (self.strokes[:, 3] > 0) & (self.widths > 0)
        outlines = Outlines.joined([part.outlines for part in self.surfaces])
        return Geometry(outlines, filled, edged[: len(filled)])

    def window(self, view: View) -> tuple[Affine2D, tuple[int, int]] | None:
        """The way from the picture to the canvas, and its size. None if nothing can show."""
        canvas, height = Bbox.from_bounds(0, 0, *view.size), view.size[1]
        seen = Bbox.intersection(canvas, Bbox.from_extents(*self.clip)) if self.clip else canvas
        if seen is None or min(seen.size) < 1:
            return None
        # Whole pixels from the canvas's top left, so that an SVG gets the figure's short numbers.
        left, top = math.floor(seen.x0), height - math.floor(height - seen.y1)
        size = math.ceil(seen.x1 - left), math.ceil(top - seen.y0)
        return Affine2D().scale(1, -1).translate(left, top), size

    def styled_view(self, view: View, to_canvas: Affine2D, size: tuple[int, int]) -> StyledView:
        to_picture = np.eye(4)
        to_picture[np.ix_([0, 1, 3], [0, 1, 3])] = to_canvas.inverted().get_matrix()
        counts, faces = [len(part.fills) for part in self.paths], len(self.surfaces)
        is_stencil = np.array([part.stencil is not None for part in self.surfaces], bool)
        lifted = np.repeat(np.array([part.lifted for part in self.paths], bool), counts)
        widths, opaque = self.widths * view.pixel, self.strokes[:, 3] == 1

        def of_pens(flags: Iterable[bool]) -> Flags:
            return np.fromiter(flags, np.bool_).take(self.pen_numbers)

        solid = of_pens(pen.dashes[1] is None for pen in self.pens)
        simple = (
            solid
            & of_pens(pen.antialiased and pen.clip == self.face_clip for pen in self.pens)
            & (of_pens(pen.is_round for pen in self.pens) | (widths <= _WIDEST_PLAIN_END))
            # Where a faint or fine curve crosses itself, Agg adds up its ink in a way of its own.
            & (~lifted | (opaque & (widths >= 1)))
        )
        own_color = (self.strokes == self.fills).all(axis=1)
        sizes = [len(batch.centers) for batch in self.batches]
        return StyledView(
            matrix=(to_picture @ view.matrix).tolist(),
            limits=view.limits.tolist(),
            size=size,
            lift=view.lift,
            fills=self.fills[: sum(counts[:faces])],
            stencils=np.repeat(is_stencil.cumsum() * is_stencil, counts[:faces]).astype(np.uint32),
            curves=Outlines.joined([part.outlines for part in self.curves]),
            strokes=self.strokes,
            widths=widths,
            pens=self.pen_numbers,
            lifted=lifted,
            hide_seams=own_color & opaque & (self.widths <= _WIDEST_SEAM_EDGE),
            simple=simple,
            pen_reaches=[pen.reach for pen in self.pens],
            pens_round=[pen.is_round for pen in self.pens],
            centers=self.centers,
            diameters=self.diameters,
            reaches=_column(batch.reaches for batch in self.batches),
            batches=np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes),
        )
