"""Draws matplotlib's 3D plots in exact order.

>>> import bsp3d.matplotlib
>>> from matplotlib.figure import Figure
>>> figure = Figure()
>>> ax = figure.add_subplot(projection="3d")
>>> with bsp3d.matplotlib.enable():  # for every 3D axes
...     figure.draw_without_rendering()
>>> bsp3d.matplotlib.exact(ax)  # for this one
"""

try:
    import matplotlib as _matplotlib  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "bsp3d.matplotlib needs matplotlib: install it, or the extra bsp3d[matplotlib]",
        name=error.name,
    ) from error

from ._hook import UnknownArtistWarning
from ._private import IncompatibleMatplotlibError
from ._switches import disable, enable, exact, leave_out, put_back, restore

__all__ = [
    "IncompatibleMatplotlibError",
    "UnknownArtistWarning",
    "disable",
    "enable",
    "exact",
    "leave_out",
    "put_back",
    "restore",
]
