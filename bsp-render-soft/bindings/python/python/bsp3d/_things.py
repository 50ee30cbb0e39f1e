"""The things that `draw` takes, each with its own colours."""

import math
import os
import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _cells, _colors, _native
from ._arrays import Faces
from ._cells import Cells, Kind
from ._colors import ColorMap, Colors

_FACE_COLOR, _MARK_COLOR, _NAN_COLOR = (0.55, 0.7, 0.9), (0.1, 0.1, 0.1), (0.6, 0.6, 0.6, 1.0)
_NO_COLORS = np.empty((0, 4), np.float32)
_WHITE = np.ones((1, 4), np.float32)


class Paint(NamedTuple):
    """The looks of some cells, as the native module takes them. The colours multiply."""

    cell_colors: Colors
    """One, or one for each cell."""
    vertex_colors: Colors = _NO_COLORS
    ramp: bytes = b""
    """A colour map's RGBA."""
    shares: Colors = np.empty(0, np.float32)
    """How far along it each vertex is."""
    width: float = 1.5
    size: float = 5.0


@dataclass(eq=False)
class Thing:
    """What `Mesh`, `Lines` and `Points` have in common."""

    _: KW_ONLY
    color: ArrayLike | None = None
    """The colour of all of it."""
    vertex_colors: ArrayLike | None = None
    """A colour for each vertex."""
    scalars: ArrayLike | None = None
    """A number for each vertex, or else for each face or line, or the name of a mesh's array."""
    cmap: ColorMap = "viridis"
    """For `scalars`: a name, a list of colours, or a function such as a matplotlib colour map."""
    clim: ArrayLike | None = None
    """The scalars at the two ends of `cmap`. By default, the least and the greatest."""
    opacity: float = 1.0
    """Scales the opacity of its colours."""

    def _parts(self) -> list[_native.Model]:
        raise NotImplementedError

    def _model(self, cells: Cells, cell_colors: Any = None, **sizes: float) -> _native.Model:
        for name, size in sizes.items():
            if not 0 < _arrays.numbers(name, size) < math.inf:
                raise ValueError(f"{name} must be a positive number of pixels, not {size}")
        paint = self._paint(cells, cell_colors)._replace(**sizes)  # type: ignore[arg-type]
        return _native.Model(cells.mesh, cells.kinds, paint)

    def _paint(self, cells: Cells, cell_colors: Any) -> Paint:
        given = self.color, cell_colors, self.vertex_colors, self.scalars
        if sum(it is not None for it in given) > 1:
            raise TypeError("give only one of color, face_colors, vertex_colors and scalars")
        if self.scalars is not None:
            return self._mapped(cells)
        color, cell_colors, vertex_colors, _ = given
        if all(it is None for it in given):
            cell_colors, vertex_colors = cells.cell_colors, cells.vertex_colors
        if cell_colors is not None:
            return Paint(_colors.colors("face_colors", cell_colors, len(cells.kinds)))
        if vertex_colors is not None:
            count = len(cells.mesh.vertices)
            return Paint(_WHITE, _colors.colors("vertex_colors", vertex_colors, count))
        if color is None:
            color = _FACE_COLOR if _is_face(cells).any() else _MARK_COLOR
        return Paint(_colors.colors("color", color, None))

    def _mapped(self, cells: Cells) -> Paint:
        scalars, at_vertices = _scalars(self.scalars, cells)
        ramp, shares = _colors.ramp(self.cmap), _colors.shares(scalars, self.clim)
        if at_vertices and _is_face(cells).all() and not np.isnan(shares).any():
            # Blending two vertices' colours would skip the part of the map that lies between them.
            return Paint(
                _WHITE, ramp=(ramp * 255).round().astype(np.uint8).tobytes(), shares=shares
            )
        colors = ramp[(np.nan_to_num(shares) * (len(ramp) - 1)).round().astype(int)]
        colors[np.isnan(shares)] = _NAN_COLOR
        return Paint(_WHITE, colors) if at_vertices else Paint(colors)


def _is_face(cells: Cells) -> Any:
    return np.isin(cells.kinds, [Kind.POLYGON, Kind.STRIP])


def _scalars(given: Any, cells: Cells) -> tuple[Any, bool]:
    """The values, and whether they belong to the vertices."""
    counts = {True: len(cells.mesh.vertices), False: len(cells.kinds)}
    if isinstance(given, str):
        names = [*cells.vertex_data, *cells.cell_data]
        if given not in names:
            raise ValueError(f"scalars must be one of the mesh's arrays {names}, not {given!r}")
        at_vertices = given in cells.vertex_data
        given = (cells.vertex_data if at_vertices else cells.cell_data)[given]
        counts = {at_vertices: counts[at_vertices]}
    values = _arrays.numbers("scalars", given)
    for at_vertices, count in counts.items():
        if values.shape == (count,):
            return values, at_vertices
    shapes = " or ".join(f"({count},)" for count in counts.values())
    raise ValueError(f"scalars must have shape {shapes}, not {values.shape}")


@dataclass(eq=False)
class Mesh(Thing):
    """Vertices with faces, a trimesh or PyVista object, or the path of a model file.

    It also takes `color`, `vertex_colors`, `scalars`, `cmap`, `clim` and `opacity`, as `draw` does.
    With none of those colours, a trimesh object or a file keeps its own.
    """

    source: Any
    faces: Faces | None = None
    _: KW_ONLY
    face_colors: ArrayLike | None = None
    """A colour for each face."""

    def _parts(self) -> list[_native.Model]:
        if isinstance(self.source, str | os.PathLike):
            return [self._loaded()]
        if self.faces is not None:
            return [self._model(_cells.of_faces(self.source, self.faces), self.face_colors)]
        if (parts := _cells.of_object(self.source)) is None:
            raise TypeError(
                f"cannot draw this {type(self.source).__name__}: vertices must be given with "
                "faces, or as bsp3d.Lines or bsp3d.Points"
            )
        return [self._model(cells, self.face_colors) for cells in parts]

    def _loaded(self) -> _native.Model:
        arrays = self.faces, self.face_colors, self.vertex_colors, self.scalars
        if any(array is not None for array in arrays):
            raise TypeError("faces and arrays of colours go with vertices, not with a model file")
        os.stat(self.source)  # A missing file is the usual OSError.
        model = _native.Model.load(self.source)
        for warning in model.warnings:
            warnings.warn(warning, stacklevel=5)
        if self.color is not None:
            model.recolor(_colors.colors("color", self.color, None)[0].tolist())
        return model


@dataclass(eq=False)
class Lines(Thing):
    """One polyline of shape (n, 3), or several: a list of those, or an array of shape (m, n, 3).

    It also takes `color`, `vertex_colors`, `scalars`, `cmap`, `clim` and `opacity`, as `draw` does.
    """

    lines: ArrayLike
    _: KW_ONLY
    width: float = 1.5
    """In pixels."""

    def _parts(self) -> list[_native.Model]:
        return [self._model(_cells.of_lines(self.lines), width=self.width)]


@dataclass(eq=False)
class Points(Thing):
    """Round markers at points of shape (n, 3).

    It also takes `color`, `vertex_colors`, `scalars`, `cmap`, `clim` and `opacity`, as `draw` does.
    """

    points: ArrayLike
    _: KW_ONLY
    size: float = 5.0
    """Their diameter, in pixels."""

    def _parts(self) -> list[_native.Model]:
        return [self._model(_cells.of_points(self.points), size=self.size)]


def models(things: list[Thing], opacity: float) -> list[_native.Model]:
    """Each thing's parts, with its opacity scaled by that of the whole."""
    found = []
    for thing in things:
        for share in thing.opacity, opacity:
            if not 0 <= _arrays.numbers("opacity", share) <= 1:
                raise ValueError(f"opacity must be from 0 to 1, not {share}")
        for model in thing._parts():
            model.fade(thing.opacity * opacity)
            found.append(model)
    return found
