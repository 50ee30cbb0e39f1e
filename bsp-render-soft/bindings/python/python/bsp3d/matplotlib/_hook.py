"""Taking over the drawing of an axes' 3D artists."""

import math
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text
from mpl_toolkits.mplot3d import Axes3D, art3d

from . import _private
from ._artists import reader_of
from ._painter import Painter


class UnknownArtistWarning(UserWarning):
    """An artist cannot be put in exact order, and is drawn as it would be without bsp3d."""


def exact(ax: Axes, *, lift: float = 3.0) -> None:
    """Makes a 3D axes draw its surfaces, lines and markers in exact order, from now on.

    Call it before or after plotting. The artists stay in the axes, and can be changed as usual.

    Args:
        ax: An axes made with `projection="3d"`.
        lift: Curves and markers that are within this many points' depth behind a surface show on
            it. Those sampled from the surface's formula would otherwise dip under its facets.

    Raises:
        IncompatibleMatplotlibError: Now or when drawing, if matplotlib's internals have changed.
    """
    if not isinstance(ax, Axes3D):
        raise TypeError(f"ax must be an axes made with projection='3d', not {type(ax).__name__}")
    if not 0 <= lift < math.inf:
        raise ValueError(f"lift must be a finite number of points, 0 or more, not {lift}")
    _private.check_version()
    vars(ax)["draw"] = _Draw(ax, lift)
    ax.stale = True


class _Blind(RendererBase):
    """Draws nothing."""

    def draw_path(self, *args: Any, **kwargs: Any) -> None:
        pass

    draw_markers = draw_path


class _Draw:
    """Stands in for one axes' `draw`."""

    def __init__(self, ax: Axes, lift: float) -> None:
        self.ax, self.lift = ax, lift
        self.painter: Painter | None = None
        self.warned: set[type] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickled figure leaves its tree behind.
        return _Draw, (self.ax, self.lift)

    def __call__(self, renderer: RendererBase) -> None:
        ax, artists = self.ax, self.known_artists()
        painter = self.painter = self.painter or Painter(ax, self.lift)
        painter.readers = dict(artists)
        unpainted = [painter]

        def draw(artist: Artist, own_draw: Callable[..., None], renderer: RendererBase) -> None:
            # Picking and a legend's best place use where a line last fell on the page.
            if isinstance(artist, art3d.Line3D):
                own_draw(_Blind())
            # All are painted in the turn of the first, so that labels and legends go on top.
            if unpainted:
                unpainted.pop().draw(renderer)
            artist.stale = False

        with ExitStack() as overrides:
            for artist in painter.readers:
                methods: dict[str, Any] = {"draw": partial(draw, artist, artist.draw)}
                # Projecting a surface takes longer than all our work, and few need its result.
                needed = artist.pickable() or ax.get_legend() is not None
                if isinstance(artist, art3d.Poly3DCollection) and not needed:
                    methods["do_3d_projection"] = lambda: math.inf
                overrides.enter_context(_private.overridden(artist, **methods))
            type(ax).draw(ax, renderer)

    def known_artists(self) -> list[tuple[Artist, Any]]:
        """The artists that this draw shows and we can read, each with its reader."""
        ax, known = self.ax, []
        saving = ax.figure.canvas.is_saving()
        content = {*ax.collections, *ax.lines, *ax.patches, *ax.artists, *ax.images}
        for artist in filter(content.__contains__, ax.get_children()):
            blitted = artist.get_animated() and not saving
            if blitted or not artist.get_visible() or isinstance(artist, Text):
                continue
            if reader := reader_of(artist):
                known.append((artist, reader))
            elif type(artist) not in self.warned:
                self.warned.add(type(artist))
                warnings.warn(
                    f"bsp3d cannot order this {type(artist).__name__}, for its kind or its style, "
                    "so matplotlib draws it as usual",
                    UnknownArtistWarning,
                    stacklevel=3,
                )
        return known
