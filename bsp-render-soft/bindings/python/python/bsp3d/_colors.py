"""Colours as callers give them: numbers, names and colour maps."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, numbers

Colors = NDArray[np.float32]
ColorMap = str | Callable[[Floats], Any] | Sequence[ArrayLike]

_STEPS = 256


def _named(name: str, text: str) -> Sequence[float]:
    if (rgba := _native.css_color(text)) is not None:
        return rgba
    if find_spec("matplotlib"):
        from matplotlib.colors import is_color_like, to_rgba

        if is_color_like(text):
            return to_rgba(text)
    raise ValueError(f"{name} must be a colour's name or hex code, not {text!r}")


def colors(name: str, value: Any, count: int | None) -> Colors:
    """Rows of RGBA from 0 to 1: `count` of them, or one if that is None."""
    if isinstance(value, str):
        value = _named(name, value)
    elif np.iterable(names := value) and isinstance(next(iter(names), None), str):
        known = {text: _named(name, str(text)) for text in set(value)}
        value = [known[text] for text in value]
    array = numbers(name, value)
    rows = () if count is None else (count,)
    if array.shape not in [(*rows, 3), (*rows, 4)]:
        raise ValueError(f"{name} must have shape {(*rows, 3)} or {(*rows, 4)}, not {array.shape}")
    # (1, 0, 0) is red, and so is (255, 0, 0).
    is_bytes = array.dtype == np.uint8 or (array.dtype.kind != "f" and (array > 1).any())
    shares = np.atleast_2d(array / 255 if is_bytes else array)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise ValueError(f"{name} must be floats from 0 to 1, or integers from 0 to 255")
    rgba = np.ones((len(shares), 4), np.float32)
    rgba[:, : shares.shape[1]] = shares
    return rgba


def ramp(cmap: ColorMap) -> Colors:
    """Even steps along a colour map."""
    steps = np.linspace(0, 1, _STEPS)
    if isinstance(cmap, str):
        if (own := _native.color_map(cmap, _STEPS)) is not None:
            return colors("cmap", np.array(own, np.uint8), _STEPS)
        if not find_spec("matplotlib"):
            raise ValueError(f"cmap must be viridis, plasma, inferno or magma, not {cmap!r}")
        from matplotlib import colormaps

        cmap = colormaps.get_cmap(cmap)
    if callable(cmap):
        return colors("cmap", cmap(steps), _STEPS)
    stops = np.array([colors("cmap", stop, None)[0] for stop in cmap])
    if len(stops) < 2:
        raise ValueError("cmap must have at least two colours")
    places = np.linspace(0, 1, len(stops))
    return np.column_stack([np.interp(steps, places, it) for it in stops.T]).astype(np.float32)


def shares(scalars: NDArray[Any], limits: ArrayLike | None) -> Colors:
    """How far along a colour map each scalar is, from 0 to 1, or NaN."""
    finite = scalars[np.isfinite(scalars)].astype(float)
    if limits is None:
        limits = (finite.min(), finite.max()) if len(finite) else (0, 1)
    ends = numbers("clim", limits).astype(float)
    if ends.shape != (2,) or not np.isfinite(ends).all():
        raise ValueError(f"clim must be two finite numbers, not {limits}")
    return np.asarray(((scalars - ends[0]) / (ends[1] - ends[0] or 1)).clip(0, 1), np.float32)
