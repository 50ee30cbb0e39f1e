"""The artist that draws all the others."""

from collections.abc import Callable
from typing import Any

from matplotlib.artist import Artist, allow_rasterization
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_svg import RendererSVG

from .. import _native
from . import _private
from ._artists import read
from ._content import Content, Geometry
from ._layers import draw_layers, layered_order
from ._parts import Markers, Paths
from ._proxies import Proxies
from ._replay import Replay
from ._selection import Selection
from ._view import View


class OrderError(Exception):
    """The plot cannot be ordered. Nothing has been drawn."""


class Cache:
    """Keeps a tree for as long as the faces are unchanged."""

    def __init__(self) -> None:
        self.kept: tuple[Geometry, _native.Plot] | None = None

    def plot(self, geometry: Geometry) -> _native.Plot:
        if self.kept is None or not self.kept[0].equals(geometry):
            self.kept = geometry, _ordered(_native.Plot, *geometry)
        return self.kept[1]


def _ordered(call: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return call(*arguments)
    except ValueError as error:
        raise OrderError(str(error)) from error


class Painter(Artist):
    def __init__(self, selection: Selection, lift: float, cache: Cache) -> None:
        super().__init__()
        self.set_figure(selection.ax.figure)
        self.selection, self.lift, self.cache = selection, lift, cache

    def get_rasterized(self) -> bool:
        return any(artist.get_rasterized() for artist in self.selection.ordered)

    @allow_rasterization  # type: ignore[untyped-decorator]
    def draw(self, outer: RendererBase) -> None:
        renderer = _private.back_end(outer)
        view = View(self.selection.ax, renderer, self.lift)
        content = Content(self._parts(view, outer))
        if (window := content.window(view)) is None:
            return
        if (order := layered_order(content, view)) is not None:
            return draw_layers(renderer, content, view, order)
        plot, styled = self.cache.plot(content.geometry()), content.styled_view(view, *window)
        replay = Replay(renderer, content, window[0])
        if isinstance(renderer, RendererAgg) and content.surfaces:
            (image, footprint), steps = _ordered(plot.pixels, styled)
            replay.draw_over(image, footprint, steps)
        else:
            steps = _ordered(plot.steps, styled, isinstance(renderer, RendererSVG))
            renderer.open_group("bsp3d")
            replay.draw(steps)
            renderer.close_group("bsp3d")

    def _parts(self, view: View, outer: RendererBase) -> list[Paths | Markers]:
        selection = self.selection
        parts = [part for artist in selection.readable for part in read(artist, view)]
        points = [it.centers if isinstance(it, Markers) else it.outlines.vertices for it in parts]
        proxies = Proxies(view, outer, points)
        faces = [proxies.face(artist, selection.own_draws[artist]) for artist in selection.uncut]
        labels = [proxies.label(text, selection.own_draws[text]) for text in selection.labels]
        return parts + [part for part in (*faces, *labels) if part is not None]
