"""What artists show, as arrays: paths in three dimensions, markers, and their styles."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from .._arrays import Floats, Indices
from ._private import Dashes, floats

Clip = tuple[float, ...] | None
"""The extents of a rectangle on the canvas."""

Stencil = Callable[[RendererBase, Path], None]
"""Draws something within a region of the canvas: that in which an invisible face shows."""

SOLID: Dashes = (0, None)


@lru_cache
def _box(clip: Clip) -> Bbox | None:
    return None if clip is None else Bbox.from_extents(*clip)


def clipped_gc(renderer: RendererBase, clip: Clip) -> GraphicsContextBase:
    gc = renderer.new_gc()
    gc.set_snap(False)
    gc.set_clip_rectangle(_box(clip))
    return gc


def cycled(values: NDArray[Any], count: int) -> NDArray[Any]:
    """`count` rows, which repeat `values` as matplotlib repeats a collection's styles."""
    if len(values) < 2:
        return np.broadcast_to(values if len(values) else 0.0, (count, *values.shape[1:]))
    return values if len(values) == count else values[np.arange(count) % len(values)]


class Pen(NamedTuple):
    """All of a stroke's style but its colour and width."""

    cap: Any = "butt"
    join: Any = "round"
    dashes: Dashes = SOLID
    antialiased: bool = True
    clip: Clip = None

    def gc(self, renderer: RendererBase) -> GraphicsContextBase:
        gc = clipped_gc(renderer, self.clip)
        gc.set_capstyle(self.cap)
        gc.set_joinstyle(self.join)
        gc.set_dashes(*self.dashes)
        gc.set_antialiased(self.antialiased)
        return gc

    @property
    def is_round(self) -> bool:
        """Whether it inks just what is within half its width of the line."""
        return self.cap == self.join == "round" and self.dashes[1] is None

    @property
    def reach(self) -> float:
        """How many widths from the line it may ink."""
        return 4.0 if self.join == "miter" else 0.71 if self.cap == "projecting" else 0.5


class Outlines(NamedTuple):
    """Paths in three dimensions, one after another."""

    vertices: Floats
    codes: NDArray[np.uint8]
    """The first vertex of a path is a move, whatever its code."""
    lengths: Indices
    closed: NDArray[np.bool_]

    @staticmethod
    def of(vertices: Any, lengths: Any, codes: Any = None, closed: bool = False) -> "Outlines":
        """`codes` may give a list, or None, for each path."""
        vertices, lengths = floats(vertices).reshape(-1, 3), np.asarray(lengths, np.uint32)
        all_codes = np.full(len(vertices), Path.LINETO, np.uint8)
        for end, own in zip(np.cumsum(lengths) if codes else (), codes or (), strict=True):
            if own is not None:
                all_codes[int(end) - len(own) : end] = own
        return Outlines(vertices, all_codes, lengths, np.full(len(lengths), closed))

    @staticmethod
    def of_lines(lines: Any, codes: Any = None, closed: bool = False) -> "Outlines":
        if isinstance(lines, np.ndarray) and lines.ndim == 3:
            return Outlines.of(lines, np.full(len(lines), lines.shape[1]), codes, closed)
        points = [floats(line) for line in lines if len(line)]
        vertices = np.concatenate([np.empty((0, 3)), *points])
        return Outlines.of(vertices, list(map(len, lines)), codes, closed)

    @staticmethod
    def joined(parts: Sequence["Outlines"]) -> "Outlines":
        """A copy, which later changes to the artists' arrays do not reach."""
        columns = map(np.concatenate, zip(Outlines.of([], []), *parts, strict=True))
        return Outlines(*map(np.ascontiguousarray, columns))


class Paths(NamedTuple):
    """Some paths of one artist. The arrays have a row for each, and `pens` repeat."""

    outlines: Outlines
    fills: Floats
    strokes: Floats
    widths: Floats
    """In points."""
    pens: Sequence[Pen]
    lifted: bool
    """Whether they are curves, which may have been sampled from a surface, and not edges."""
    stencil: Stencil | None = None

    @staticmethod
    def invisible(outlines: Outlines, clip: Clip, stencil: Stencil) -> "Paths":
        nothing = np.zeros((len(outlines.lengths), 4))
        return Paths(outlines, nothing, nothing, nothing[:, 0], [Pen(clip=clip)], False, stencil)

    @property
    def filled(self) -> NDArray[np.bool_]:
        return (self.fills[:, 3] > 0) | (self.stencil is not None)


class Markers(NamedTuple):
    """Things that each go by the depth of one point. The arrays have a row for each."""

    centers: Floats
    diameters: Floats
    """Of the ball that each stands for, in pixels."""
    reaches: Floats
    """How many pixels from its centre each may ink."""
    clip: Clip
    draw: Callable[[RendererBase, NDArray[Any]], None]
    """Draws those of the given rows, in that order."""
