"""A place in the order for what cannot be cut.

Such an artist is given a proxy: an invisible face at its depth, which covers its ink. It then
draws itself wherever that face shows. A label goes by one point instead, so that it stays legible.
"""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform, TransformedPath
from mpl_toolkits.mplot3d import art3d
from numpy.typing import NDArray

from .._arrays import Floats
from . import _private
from ._groups import coverage
from ._parts import Markers, Outlines, Paths
from ._styles import clip_of, columns
from ._view import View

Draw = Callable[[RendererBase], None]

_MARGIN = 3.0
"""In points. Another back end may draw a little beyond where Agg does."""


class _Ink(NamedTuple):
    """All that an artist draws."""

    pixels: NDArray[np.uint8]
    """Bottom row first."""
    origin: tuple[int, int]
    """Their least corner on the canvas."""
    box: Floats
    """Two corners around them, with a margin."""


def has_depth(artist: Any) -> bool:
    return hasattr(artist, "do_3d_projection") or isinstance(artist, art3d.Line3D)


def arrow_ends(artist: Any) -> Floats | None:
    """The two ends of an arrow that projects itself, with matplotlib's depth for each.

    Every library keeps them under other names. So the arrow is projected once more, by a matrix
    that gives depth in place of x.
    """
    if not isinstance(artist, FancyArrowPatch) or getattr(artist.axes, "M", None) is None:
        return None
    arrow: Any = artist
    with _private.overridden(arrow.axes, M=arrow.axes.M[[2, 1, 0, 3]]):
        arrow.do_3d_projection()
        swapped = _private.arrow_positions(arrow)
    arrow.do_3d_projection()
    ends = _private.arrow_positions(arrow)
    if ends is None or swapped is None or np.array_equal(ends, swapped):
        return None
    return np.column_stack([ends, swapped[:, 0]])


class Proxies:
    def __init__(self, view: View, outer: RendererBase, known: list[Floats]) -> None:
        """`outer` is the renderer that artists expect, and `known` the points of all the rest."""
        self.view, self.outer, self.known = view, outer, known

    def label(self, text: Any, draw: Draw) -> Markers | None:
        center = self.view.points(text, columns(text.get_position_3d()))
        if (ink := self._ink(draw)) is None:
            return None
        reach = np.abs(ink.box - self.view.places(center)[:, :2]).max(keepdims=True)[0]
        diameter = np.array([text.get_fontsize() * self.view.pixel])
        return Markers(center, diameter, reach, clip_of(text), lambda *_: draw(self.outer))

    def face(self, artist: Any, draw: Draw) -> Paths | None:
        if (ink := self._ink(draw)) is None:
            return None
        (left, bottom), (right, top) = ink.box
        box = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
        if (ends := arrow_ends(artist)) is not None and np.isfinite(ends).all():
            ends[:, :2] = self.view.ax.transData.transform(ends[:, :2])
            faces, codes = _along(ends, box), None
        else:
            # A renderer takes one clip path, so the face has the shape of the artist's own.
            clip, depth = artist.get_clip_on() and artist.get_clip_path(), self._depth(artist)
            shape = clip.get_fully_transformed_path() if clip else Path(box)
            faces = [np.column_stack([shape.vertices, np.full(len(shape), depth)])]
            codes = [shape.codes]
        corners = [self.view.nearer(self.view.points_at(face), self.view.lift) for face in faces]
        outlines = Outlines.of_lines(corners, codes)
        return Paths.invisible(outlines, clip_of(artist), partial(self._draw_within, draw, ink))

    def _depth(self, artist: Any) -> float:
        """That of its nearest point, by which matplotlib sorts artists too."""
        if isinstance(artist, art3d.Line3D):
            points = self.view.points(artist, columns(artist.get_data_3d()))
            depths = self.view.places(points)[:, 2]
        else:
            depths = _private.floats(artist.do_3d_projection())
        nearest = np.min(depths, initial=np.inf, where=~np.isnan(depths))
        # A depth such as 1e9, for "behind everything", must still be in view.
        return float(nearest.clip(*self._depth_range))

    @cached_property
    def _depth_range(self) -> tuple[float, float]:
        depths = self.view.box(self.view.limits, *self.known)[:, 2]
        spare = 0.05 * np.ptp(depths)
        return depths.min() - spare, depths.max() + spare

    @cached_property
    def _scratch(self) -> RendererAgg:
        width, height = np.ceil(self.view.size).astype(int)
        return RendererAgg(width, height, 72 * self.view.pixel)

    def _ink(self, draw: Draw) -> _Ink | None:
        self._scratch.clear()
        draw(self._scratch)
        canvas = np.asarray(self._scratch.buffer_rgba())[::-1]
        if len(ys := np.flatnonzero(canvas[..., 3].max(axis=1, initial=0))) == 0:
            return None
        rows = canvas[ys[0] : ys[-1] + 1]
        xs = np.flatnonzero(rows[..., 3].max(axis=0))
        corners, margin = np.array([[xs[0], ys[0]], [xs[-1], ys[-1]]]), _MARGIN * self.view.pixel
        box = corners + np.array([[-margin], [margin]])
        return _Ink(rows[:, xs[0] : xs[-1] + 1].copy(), (int(xs[0]), int(ys[0])), box)

    def _draw_within(self, draw: Draw, ink: _Ink, renderer: RendererBase, region: Path) -> None:
        if not isinstance(renderer, RendererAgg):
            with _private.clipping(renderer, TransformedPath(region, IdentityTransform())):
                return draw(self.outer)
        # Agg clips neither text nor filters to a path, and an artist may show in many regions.
        image = ink.pixels.copy()
        image[..., 3] = image[..., 3] * coverage(region, ink.origin, image.shape[1::-1]) + 0.5
        renderer.draw_image(renderer.new_gc(), *ink.origin, image)


def _along(ends: Floats, box: Floats) -> list[Floats]:
    """Three faces that cover a box: one that slopes from end to end, and a level one past each."""
    step = ends[1, :2] - ends[0, :2]
    if (length := np.hypot(*step)) < 1:
        return [np.column_stack([box, np.full(4, ends[:, 2].min())])]
    axes = np.array([step, [-step[1], step[0]]]) / length
    along, across = axes @ (box - ends[0, :2]).T
    stops = [min(along.min(), -1), 0, length, max(along.max(), length + 1)]
    low, high = across.min(), across.max()
    faces = []
    for start, end in pairwise(stops):
        corners = np.array([[start, low], [end, low], [end, high], [start, high]])
        depths = np.interp(corners[:, 0], [0, length], ends[:, 2])
        faces.append(np.column_stack([ends[0, :2] + corners @ axes, depths]))
    return faces
