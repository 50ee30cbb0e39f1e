"""Taking over the drawing of an axes' 3D artists, for the length of one draw."""

import inspect
import math
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text
from mpl_toolkits.mplot3d import art3d

from . import _private
from ._painter import Cache, OrderError, Painter
from ._proxies import arrow_ends, has_depth
from ._selection import LEFT_OUT, Selection

STATE = "_bsp3d_state"
"""The attribute of an axes that holds its `_State`."""


class UnknownArtistWarning(UserWarning):
    """An artist cannot be cut, so it goes by one depth, or the plot is drawn as without bsp3d."""


class Options(NamedTuple):
    lift: float
    hide_labels: bool


class _State(Cache):
    """What an axes keeps from one draw to the next."""

    def __init__(self) -> None:
        super().__init__()
        self.warnings: set[str] = set()
        self.drawing = False

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickled figure leaves it behind, and can be loaded without bsp3d.
        return tuple, ()

    def warn_once(self, message: str) -> None:
        if message in self.warnings:
            return
        self.warnings.add(message)
        level, frame, libraries = 1, inspect.currentframe(), ("bsp3d", "matplotlib", "mpl_toolkits")
        while frame and frame.f_globals.get("__name__", "").partition(".")[0] in libraries:
            level, frame = level + 1, frame.f_back
        warnings.warn(message, UnknownArtistWarning, stacklevel=level)


def draw_exactly(
    ax: Any, options: Options, own_draw: Callable[[RendererBase], None], renderer: RendererBase
) -> None:
    """Runs an axes' `own_draw`, in which its artists are then drawn in exact order."""
    state = vars(ax)[STATE] = vars(ax).get(STATE) or _State()
    # An axes can have a hook of its own, within its figure's, and around that of all axes.
    if state.drawing or getattr(ax, LEFT_OUT, False) or not ax.get_visible():
        return own_draw(renderer)
    selection = Selection(ax, options.hide_labels)
    with ExitStack() as overrides:
        overrides.enter_context(_private.overridden(state, drawing=True))
        if not selection.is_right_already():
            _DrawOverrides(selection, Painter(selection, options.lift, state), state).take_over(
                overrides
            )
        own_draw(renderer)
    for artist, reason in selection.uncut.items():
        if reason != "its kind" or arrow_ends(artist) is None:
            state.warn_once(
                f"bsp3d cannot cut this {type(artist).__name__}, because of {reason}, "
                "so all of it goes by one depth"
            )
        artist.stale = ax.stale = False


class _NullRenderer(RendererBase):
    """Draws nothing."""

    def draw_path(self, *args: Any, **kwargs: Any) -> None:
        pass

    draw_markers = draw_path


class _DrawOverrides:
    """Stands in for the artists' `draw` methods, and paints them all in the turn of one."""

    def __init__(self, selection: Selection, painter: Painter, state: _State) -> None:
        self.selection, self.painter, self.state = selection, painter, state
        self.painted = False
        self.waiting = set(selection.ordered)
        self.postponed: list[Any] = []

    def take_over(self, overrides: ExitStack) -> None:
        for artist in self.selection.ordered:
            methods: dict[str, Any] = {"draw": partial(self._ordered, artist)}
            if artist not in self.selection.uncut and _private.is_slow_to_project(artist):
                methods["do_3d_projection"] = partial(_private.project_later, artist)
            overrides.enter_context(_private.overridden(artist, **methods))
        for artist in self.selection.left_out if self.selection.ax.computed_zorder else ():
            overrides.enter_context(_private.overridden(artist, draw=partial(self._over, artist)))

    def _ordered(self, artist: Any, renderer: RendererBase) -> None:
        self.waiting.discard(artist)
        if isinstance(artist, art3d.Line3D) and artist not in self.selection.uncut:
            # Picking and a legend's best place use where a line last fell on the page.
            self.selection.own_draws[artist](_NullRenderer())
        elif isinstance(artist, art3d.Path3DCollection):
            _private.size_markers(artist)
        # As late as can be while text and legends still go on top, so that what has no depth and
        # was under a surface stays there.
        if not self.painted and all(it.zorder >= Text.zorder for it in self.waiting):
            self.painted = True
            self._paint(renderer)
            for other in self.postponed:
                self.selection.own_draws[other](renderer)
        artist.stale = False

    def _over(self, artist: Any, renderer: RendererBase) -> None:
        if self.painted:
            self.selection.own_draws[artist](renderer)
        else:
            self.postponed.append(artist)

    def _paint(self, renderer: RendererBase) -> None:
        if _private.is_dry_run(renderer):
            for artist in (*self.selection.uncut, *self.selection.labels):
                self.selection.own_draws[artist](renderer)
            return
        try:
            self.painter.draw(renderer)
        except OrderError as error:
            self.state.warn_once(f"bsp3d cannot order this plot, so matplotlib does: {error}")
            for artist in sorted(self.selection.ordered, key=self._usual_turn):
                self.selection.own_draws[artist](renderer)

    def _usual_turn(self, artist: Any) -> float:
        """Projects an artist. matplotlib draws lines first, then the rest from far to near."""
        if isinstance(artist, art3d.Line3D) or not has_depth(artist):
            turn = -math.inf if has_depth(artist) else math.inf
        else:
            turn = -type(artist).do_3d_projection(artist)
        return float(turn if self.selection.ax.computed_zorder else artist.zorder)
