"""The artist that draws all the others."""

import math
from collections.abc import Callable
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist, allow_rasterization
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Affine2D, Bbox

from .. import _native
from .._arrays import Floats, Indices
from . import _content, _private
from ._artists import Parts, to_axis_scales
from ._content import Geometry, Markers, Paths
from ._groups import pixels_per_point
from ._replay import Replay


class Shot(NamedTuple):
    """A view and the styles to draw it in, as the native module takes them, in pixels."""

    matrix: list[list[float]]
    limits: list[list[float]]
    size: tuple[int, int]
    fills: Floats
    strokes: Floats
    widths: Floats
    lifts: Floats
    pens: Indices
    diameters: Floats
    marker_lift: float


def _is_plain(paths: Paths, markers: Markers, geometry: Geometry) -> bool:
    """Whether our own painter, which is far quicker, would draw it as matplotlib does.

    It knows no dashes or marker shapes, and only on a thin line do caps and joins not show.
    """
    stroked = geometry.stroked
    return (
        len(markers.sizes) == 0
        and bool(geometry.filled.any())
        and bool((paths.widths[stroked] <= 2).all())
        and not any(map(itemgetter(1), paths.dashes[stroked]))
    )


class Painter(Artist):
    """Keeps a tree for as long as the geometry is unchanged."""

    def __init__(self, ax: Any, lift: float) -> None:
        super().__init__()
        self.set_figure(ax.figure)
        self.ax, self.lift = ax, lift
        self.readers: dict[Artist, Callable[[Any], Parts]] = {}
        self.kept: tuple[Geometry, _native.Plot] | None = None

    def get_rasterized(self) -> bool:
        return any(artist.get_rasterized() for artist in self.readers)

    @allow_rasterization  # type: ignore[untyped-decorator]
    def draw(self, renderer: RendererBase) -> None:
        if _private.is_dry_run(renderer):
            return
        renderer = _private.back_end(renderer)
        clipped = all(artist.get_clip_on() for artist in self.readers)
        width, height = self._canvas_size(renderer)
        window = Bbox.from_bounds(0, 0, width, height)
        seen = Bbox.intersection(window, self.ax.bbox) if clipped else window
        if seen is None or min(seen.size) < 1:
            return
        # Whole pixels from the canvas's top left, so that an SVG gets the figure's short numbers.
        left, top = math.floor(seen.x0), height - math.floor(height - seen.y1)
        size = math.ceil(seen.x1 - left), math.ceil(top - seen.y0)
        to_canvas = Affine2D().scale(1, -1).translate(left, top)

        def new_gc() -> GraphicsContextBase:
            gc = renderer.new_gc()
            gc.set_snap(False)
            gc.set_clip_rectangle(self.ax.bbox if clipped else None)
            return gc

        paths, markers = _content.join(
            [part for artist, read in self.readers.items() for part in read(artist)]
        )
        geometry = Geometry.of(paths, markers)
        if self.kept is None or not self.kept[0].equals(geometry):
            self.kept = geometry, _native.Plot(geometry)
        plot, pixel = self.kept[1], pixels_per_point(renderer)
        shot = self._shot(paths, markers, to_canvas, size, pixel)

        renderer.open_group("bsp3d")
        if isinstance(renderer, RendererAgg) and _is_plain(paths, markers, geometry):
            renderer.draw_image(new_gc(), left, round(top) - size[1], plot.image(shot)[::-1])
        else:
            Replay(renderer, new_gc, to_canvas, paths, markers).draw(plot, shot)
        renderer.close_group("bsp3d")

    def _canvas_size(self, renderer: RendererBase) -> tuple[float, float]:
        if isinstance(renderer, RendererAgg):
            return int(renderer.width), int(renderer.height)
        width, height = self.ax.figure.figure.bbox.size
        return width, height

    def _shot(
        self,
        paths: Paths,
        markers: Markers,
        to_canvas: Affine2D,
        size: tuple[int, int],
        pixel: float,
    ) -> Shot:
        ax, flat = self.ax, np.eye(4)
        flat[np.ix_([0, 1, 3], [0, 1, 3])] = (ax.transData + to_canvas.inverted()).get_matrix()
        limits = np.transpose([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()])
        return Shot(
            matrix=(flat @ ax.M).tolist(),
            limits=to_axis_scales(ax, limits).tolist(),
            size=size,
            fills=np.ascontiguousarray(paths.fills),
            strokes=np.ascontiguousarray(paths.strokes),
            widths=paths.widths * pixel,
            lifts=np.where(paths.lifted, self.lift * pixel, 0.0),
            pens=np.cumsum(paths.pens != np.roll(paths.pens, 1), dtype=np.uint32),
            diameters=np.where(markers.sizes > 0, markers.sizes + markers.widths, 0) * pixel,
            marker_lift=self.lift * pixel,
        )
