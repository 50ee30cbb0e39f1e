"""Between an axes' data and the canvas, during one draw."""

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg

from .._arrays import Floats
from . import _private
from ._groups import pixels_per_point


class View:
    """Points are in *scaled* coordinates: the data, after any logarithmic or other axis scale.

    A *place* is a point's pixels rightwards and upwards on the canvas, and matplotlib's depth.
    """

    def __init__(self, ax: Any, renderer: RendererBase, lift: float) -> None:
        self.ax, self.pixel = ax, pixels_per_point(renderer)
        self.lift = lift * self.pixel
        self.size: tuple[float, float] = tuple(ax.figure.figure.bbox.size)
        if isinstance(renderer, RendererAgg):
            self.size = int(renderer.width), int(renderer.height)
        self.limits = self._scaled(np.transpose([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()]))
        to_canvas = np.eye(4)
        to_canvas[np.ix_([0, 1, 3], [0, 1, 3])] = ax.transData.get_matrix()
        matrix = to_canvas @ ax.M
        self.matrix: Floats = matrix / (matrix[3] @ [*self.limits.mean(axis=0), 1])

    def points(self, artist: Any, data: Floats) -> Floats:
        """An artist's data as points, with NaN for those that it leaves out."""
        if _private.is_clipped_to_limits(artist):
            low, high = np.sort([self.ax.get_xlim(), self.ax.get_ylim(), self.ax.get_zlim()]).T
            data = np.where((data < low) | (data > high), np.nan, data)
        return self._scaled(data)

    def places(self, points: Floats) -> Floats:
        return _transformed(self.matrix, points)

    def points_at(self, places: Floats) -> Floats:
        return _transformed(np.asarray(np.linalg.inv(self.matrix), float), places)

    def nearer(self, points: Floats, pixels: float | Floats) -> Floats:
        """Points that are moved towards the eye. The axes' box counts as about as deep as wide."""
        places = self.places(points)
        places[:, 2] -= pixels * self._depth_of_a_pixel
        return self.points_at(places)

    @cached_property
    def _depth_of_a_pixel(self) -> float:
        spans = np.ptp(self.box(self.limits), axis=0)
        return float(spans[2] / spans[:2].mean())

    def is_before_the_eye(self, points: Floats) -> bool:
        return not (self._weights(points) <= 0).any()

    def box(self, *points: Floats) -> Floats:
        """The places of those corners of the box around some points that are before the eye."""
        finite = (each := np.concatenate(points))[np.isfinite(each).all(axis=1)]
        corners = np.meshgrid(*zip(finite.min(axis=0), finite.max(axis=0), strict=True))
        box = np.reshape(corners, (3, 8)).T
        return self.places(box[self._weights(box) > 0])

    def _weights(self, points: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(points @ self.matrix[3, :3] + self.matrix[3, 3])

    def _scaled(self, data: Floats) -> Floats:
        for column, axis in enumerate([self.ax.xaxis, self.ax.yaxis, self.ax.zaxis]):
            if axis.get_scale() != "linear" and _private.has_axis_scales():
                data = data.copy()
                data[:, column] = _private.scaled(axis, data[:, column])
        return data


def _transformed(matrix: Floats, points: Floats) -> Floats:
    with np.errstate(all="ignore"):
        mapped = matrix[:, :3] @ points.T + matrix[:, 3:]
        return np.ascontiguousarray((mapped[:3] / mapped[3]).T)
