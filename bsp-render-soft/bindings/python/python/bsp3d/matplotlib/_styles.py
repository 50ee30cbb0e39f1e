"""The properties that all kinds of artist have, as arrays and pens."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array

from .._arrays import Floats
from ._parts import SOLID, Clip, Pen
from ._private import floats


def colors(value: Any) -> Floats:
    """Rows of RGBA. There may be none."""
    rgba = floats(to_rgba_array(value) if np.ndim(value) < 2 else value)
    return np.nan_to_num(rgba).reshape(-1, 4)


def widths(value: Any) -> Floats:
    return np.nan_to_num(floats(value).ravel(), posinf=0)


def columns(coordinates: Any) -> Floats:
    """Rows of three, from an x, a y and a z."""
    return np.column_stack(np.broadcast_arrays(*(floats(axis).ravel() for axis in coordinates)))


def clip_of(artist: Any) -> Clip:
    box = artist.get_clip_box() if artist.get_clip_on() else None
    return None if box is None else tuple(box.extents)


def collection_pens(collection: Any) -> list[Pen]:
    """One for each path, or just one if they are all the same."""
    cap, join = collection.get_capstyle() or "butt", collection.get_joinstyle() or "round"
    smooth, clip = bool(np.any(collection.get_antialiased())), clip_of(collection)
    styles = collection.get_linestyle()
    if not any(pattern is not None for _, pattern in styles):
        styles = [SOLID]
    dashes = (SOLID if on is None else (offset, tuple(on)) for offset, on in styles)
    return [Pen(cap, join, own, smooth, clip) for own in dashes]
