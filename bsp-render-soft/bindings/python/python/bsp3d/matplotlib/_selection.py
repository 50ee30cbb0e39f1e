"""Which of an axes' artists take part in the order of one draw, and how."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba_array
from mpl_toolkits.mplot3d import art3d

from . import _private
from ._artists import unsupported_feature
from ._proxies import has_depth

LEFT_OUT = "_bsp3d_left_out"
"""The attribute that `leave_out` sets."""


class Selection:
    """The artists of an axes, by how they are ordered. Those with no depth are not among them."""

    def __init__(self, ax: Any, hide_labels: bool) -> None:
        self.ax = ax
        self.readable: list[Any] = []
        self.uncut: dict[Any, str] = {}
        """Each with what keeps it from being read."""
        self.labels: list[Any] = []
        self.left_out: list[Any] = []
        saving = ax.figure.canvas.is_saving()
        for artist in ax.get_children():
            is_label = isinstance(artist, art3d.Text3D)
            if not artist.get_visible() or (artist.get_animated() and not saving):
                continue
            if not (hide_labels if is_label else has_depth(artist)):
                continue
            if getattr(artist, LEFT_OUT, False):
                self.left_out.append(artist)
            elif is_label:
                (self.labels if artist.get_transform() == ax.transData else self.left_out).append(
                    artist
                )
            elif reason := unsupported_feature(artist):
                self.uncut[artist] = reason
            else:
                self.readable.append(artist)
        self.ordered: list[Artist] = [*self.readable, *self.uncut, *self.labels]
        self.own_draws = {artist: artist.draw for artist in (*self.ordered, *self.left_out)}

    def is_right_already(self) -> bool:
        """Whether we could do no better than matplotlib.

        It sorts the markers of one scatter itself, and lines of one colour can go in any order.
        """
        if self.uncut or self.labels:
            return not self.readable
        if len(self.readable) == 1 and isinstance(self.readable[0], art3d.Path3DCollection):
            return True
        first = None
        for artist in self.readable:
            for rgba in _colors_of_marks(artist):
                if rgba is None:
                    return False
                shown = rgba[rgba[:, 3] > 0, :3]
                first = shown[0] if first is None and len(shown) else first
                if (shown != first).any():
                    return False
        return True


def _colors_of_marks(artist: Any) -> Iterator[Any]:
    """Tables of all its colours, or None if it is not made of lines and markers alone."""
    if isinstance(artist, art3d.Line3D):
        if artist.get_linestyle() != "None":
            yield to_rgba_array(artist.get_color())
        if style := _private.marker_style(artist):
            yield to_rgba_array(artist.get_markerfacecolor())
            yield to_rgba_array(artist.get_markeredgecolor())
            if style.get_alt_path():
                yield to_rgba_array(artist.get_markerfacecoloralt())
    elif isinstance(artist, art3d.Line3DCollection) and artist.get_array() is None:
        yield None if np.size(artist.get_facecolor()) else artist.get_edgecolor()
    else:
        yield None
