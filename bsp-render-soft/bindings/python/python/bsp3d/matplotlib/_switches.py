"""Turning exact order on and off: for some axes, for all, and for single artists."""

import math
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import partial, wraps
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import FigureBase
from mpl_toolkits.mplot3d import Axes3D

from . import _private
from ._hook import STATE, Options, draw_exactly
from ._selection import LEFT_OUT

Target = Axes | FigureBase | Iterable["Target"]
Artists = Artist | Iterable["Artists"]


def exact(target: Target, *, lift: float = 3.0, hide_labels: bool = False) -> None:
    """Makes 3D axes draw their surfaces, lines and markers in exact order, until `restore`.

    Call it before or after plotting. The artists stay in the axes, and can be changed as usual.

    Args:
        target: An axes made with `projection="3d"`, a figure, or a list, array or dict of those.
            A figure stands for all the 3D axes that it has whenever it is drawn.
        lift: Curves and markers that are within this many points' depth behind a surface show on
            it. Those sampled from the surface's formula would otherwise dip under its facets.
        hide_labels: Whether a label of `ax.text` is hidden or dimmed when its point is behind a
            surface. Otherwise all text is on top.

    Raises:
        IncompatibleMatplotlibError: Now or when drawing, if matplotlib's internals have changed.
    """
    options = _options(lift, hide_labels)
    for owner in _owners(target):
        hook = vars(owner).get("draw")
        inner = hook.inner if isinstance(hook, _Hook) else hook
        vars(owner)["draw"] = _Hook(owner, options, inner)
        owner.stale = True


def restore(target: Target) -> None:
    """Undoes `exact`. For a figure, it does so for each of its axes too."""
    for given in _owners(target):
        for owner in (given, *_axes_in(given)):
            if isinstance(hook := vars(owner).get("draw"), _Hook):
                del vars(owner)["draw"]
                vars(owner).update({"draw": hook.inner} if hook.inner else {})
            vars(owner).pop(STATE, None)
            owner.stale = True


def enable(*, lift: float = 3.0, hide_labels: bool = False) -> AbstractContextManager[object]:
    """Draws every 3D axes in exact order, whoever made it, until `disable`.

    In a `with` statement, it holds for what is drawn or saved within the block. The options are
    those of `exact`, which overrides them for its own axes.
    """
    options, before = _options(lift, hide_labels), ExitStack()
    before.callback(setattr, Axes3D, "draw", Axes3D.draw)
    disable()
    plain = Axes3D.draw

    @wraps(plain)
    def draw(ax: Axes, renderer: RendererBase) -> None:
        draw_exactly(ax, options, partial(plain, ax), renderer)

    vars(draw)["_bsp3d_replaces"] = plain
    Axes3D.draw = draw
    return before


def disable() -> None:
    """Undoes `enable`. Axes that were given to `exact` stay exact."""
    Axes3D.draw = getattr(Axes3D.draw, "_bsp3d_replaces", Axes3D.draw)


def leave_out(*artists: Artists) -> None:
    """Has matplotlib draw some artists, over those that are ordered, until `put_back`.

    In an axes with `computed_zorder=False`, their `zorder` says whether they go over or under. An
    axes that is left out is drawn wholly by matplotlib.
    """
    for artist in list(_flattened(artists, Artist, "an artist")):
        setattr(artist, LEFT_OUT, True)
        artist.stale = True


def put_back(*artists: Artists) -> None:
    """Undoes `leave_out`."""
    for artist in list(_flattened(artists, Artist, "an artist")):
        vars(artist).pop(LEFT_OUT, None)
        artist.stale = True


def _options(lift: float, hide_labels: bool) -> Options:
    if not 0 <= lift < math.inf:
        raise ValueError(f"lift must be a finite number of points, 0 or more, not {lift}")
    _private.check_version()
    return Options(lift, hide_labels)


def _flattened(given: Any, kinds: Any, words: str) -> Iterator[Any]:
    if isinstance(given, kinds):
        yield given
    elif isinstance(given, Iterable) and not isinstance(given, str | bytes):
        # An errorbar's container has None for the parts that it lacks.
        for each in given.values() if isinstance(given, dict) else given:
            yield from () if each is None else _flattened(each, kinds, words)
    else:
        raise TypeError(f"expected {words}, or several, not {type(given).__name__}")


def _owners(target: Target) -> list[Any]:
    """The figures and 3D axes. Flat axes may be among them, as in a grid of subplots."""
    words = "a figure or an axes made with projection='3d'"
    given = list(_flattened(target, Axes | FigureBase, words))
    owners = [owner for owner in given if isinstance(owner, Axes3D | FigureBase)]
    if given and not owners:
        raise TypeError(f"expected {words}, not {type(given[0]).__name__}")
    return owners


def _axes_in(owner: Any) -> Iterator[Any]:
    """The 3D axes within a figure or an axes, insets included."""
    within: Any = owner.axes if isinstance(owner, FigureBase) else owner.child_axes
    for ax in within:
        yield from [ax] * isinstance(ax, Axes3D)
        yield from _axes_in(ax)


class _Hook:
    """Stands in for the `draw` of one axes or figure. `inner` is someone else's, if it had one."""

    def __init__(self, owner: Any, options: Options, inner: Any) -> None:
        self.owner, self.options, self.inner = owner, options, inner
        _private.share_rasterization(inner or type(owner).draw, self)

    def __call__(self, renderer: RendererBase) -> None:
        own_draw = self.inner or partial(type(self.owner).draw, self.owner)
        if isinstance(self.owner, Axes3D):
            return draw_exactly(self.owner, self.options, own_draw, renderer)
        with ExitStack() as hooks:
            for ax in _axes_in(self.owner):
                if not isinstance(inner := vars(ax).get("draw"), _Hook):
                    hooks.enter_context(
                        _private.overridden(ax, draw=_Hook(ax, self.options, inner))
                    )
            own_draw(renderer)
