"""Draws matplotlib's 3D plots in exact order.

>>> import bsp3d.matplotlib
>>> from matplotlib.figure import Figure
>>> ax = Figure().add_subplot(projection="3d")
>>> bsp3d.matplotlib.exact(ax)
"""

try:
    import matplotlib as _matplotlib  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "bsp3d.matplotlib needs matplotlib: install it, or the extra bsp3d[matplotlib]",
        name=error.name,
    ) from error

from ._hook import UnknownArtistWarning, exact
from ._private import IncompatibleMatplotlibError

__all__ = ["IncompatibleMatplotlibError", "UnknownArtistWarning", "exact"]
