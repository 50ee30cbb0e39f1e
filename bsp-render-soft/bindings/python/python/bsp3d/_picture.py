"""One call from meshes, lines, points and model files to PNG, SVG or PDF."""

import os
from base64 import b64encode
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _colors, _native
from ._arrays import Faces
from ._colors import ColorMap
from ._things import Mesh, Thing, models

_LONGEST_SIDE = 1 << 16
_SUFFIXES = (".png", ".svg", ".pdf")


class Look(NamedTuple):
    """How the native module is to show a model."""

    size: list[int]
    eye: list[float] | None
    target: list[float] | None
    up: list[float] | None
    fov: float
    ortho: bool
    lit: bool
    background: list[float]
    outline: bool


class Picture:
    """A model in exact order for one view, as `draw` returns it. A notebook shows it inline."""

    def __init__(self, picture: _native.Picture) -> None:
        self._picture = picture

    def png(self) -> bytes:
        """The contents of a PNG file."""
        return self._picture.png()

    def svg(self) -> str:
        """The contents of an SVG file."""
        return self._picture.svg()

    def pdf(self) -> bytes:
        """The contents of a PDF file."""
        return self._picture.pdf()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file, in the format that its suffix names."""
        writers = {".png": self.png, ".svg": lambda: self.svg().encode(), ".pdf": self.pdf}
        Path(path).write_bytes(writers[_suffix(path)]())

    def _repr_png_(self) -> bytes:
        return self.png()

    def _repr_html_(self) -> str:
        # Inline SVGs in one page would share their ids, and so each other's clips.
        return f'<img src="data:image/svg+xml;base64,{b64encode(self.svg().encode()).decode()}">'


def _suffix(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in _SUFFIXES:
        raise ValueError(f"{os.fspath(path)!r} must end in .png, .svg or .pdf")
    return suffix


def _things(source: Any, style: Mesh) -> list[Thing]:
    """What `source` lists. Those with no style of their own are given `style`."""
    if isinstance(source, Thing):
        return [source]
    if not isinstance(source, list | tuple) or _is_numeric(source):
        return [replace(style, source=source)]
    if len(source) == 2 and all(map(_is_table, source)):
        return [replace(style, source=source[0], faces=source[1])]
    return [thing for each in source for thing in _things(each, style)]


def _is_numeric(row: Any) -> bool:
    return len(row) > 0 and isinstance(row[0], Real)


def _is_table(value: Any) -> bool:
    rows = (list, tuple, np.ndarray)
    return isinstance(value, rows) and all(
        isinstance(row, rows) and _is_numeric(row) for row in value[:1]
    )


def draw(
    source: Any,
    faces: Faces | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    color: ArrayLike | None = None,
    face_colors: ArrayLike | None = None,
    vertex_colors: ArrayLike | None = None,
    scalars: ArrayLike | None = None,
    cmap: ColorMap = "viridis",
    clim: ArrayLike | None = None,
    opacity: float = 1.0,
    size: tuple[int, int] = (800, 600),
    eye: ArrayLike | None = None,
    target: ArrayLike | None = None,
    up: ArrayLike = (0, 1, 0),
    fov: float = 40.0,
    ortho: bool = False,
    lit: bool = True,
    background: ArrayLike | None = (1.0, 1.0, 1.0),
    outline: bool = False,
) -> Picture:
    """Draws meshes, lines, points and OBJ, STL, PLY or glTF files, with exact transparency.

    A colour is a CSS name, a hex code, or RGB or RGBA as floats from 0 to 1 or integers from 0 to
    255. If matplotlib is installed, its names for colours and colour maps work too.

    Args:
        source: Vertices of shape (n, 3); a trimesh or PyVista object; the path of a model file; a
            `Mesh`, `Lines` or `Points`, which have colours and an opacity of their own; or a list
            of such things, in which a pair of vertices and faces is one too.
        faces: With vertices, a table of indices or a list of polygons.
        output: A .png, .svg or .pdf file to write.
        color: The colour of all of it. This and the next five apply to each thing that is not a
            `Mesh`, `Lines` or `Points`.
        face_colors: A colour for each face.
        vertex_colors: A colour for each vertex.
        scalars: A number for each vertex, or else for each face or line, or the name of one of the
            object's arrays. NaN is grey.
        cmap: Their colour map: viridis, plasma, inferno or magma, a list of colours, or a function.
        clim: The scalars at its two ends. By default, the least and the greatest.
        opacity: Scales the opacity of everything.
        size: Width and height, in pixels.
        eye: Where the camera stands. By default it frames the whole model.
        target: What it looks at; by default the model's centre.
        up: Which way is up.
        fov: The angle from the picture's bottom to its top, in degrees.
        ortho: Whether to project in parallel.
        lit: Whether faces are shaded by a light that follows the camera.
        background: A colour, or None for none.
        outline: Whether to stroke silhouettes, borders and creases.

    >>> from bsp3d import Lines
    >>> triangle = [[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]]
    >>> pin = Lines([[0.2, 0.2, -1], [0.2, 0.2, 1]], color="#c00", width=3)
    >>> picture = draw([Mesh(*triangle, color="teal", opacity=0.5), pin])
    >>> "<svg" in picture.svg()
    True
    """
    if output is not None:
        _suffix(output)
    sides = _arrays.numbers("size", size)
    in_range = ((sides >= 1) & (sides <= _LONGEST_SIDE)).all()
    if sides.shape != (2,) or sides.dtype.kind == "f" or not in_range:
        raise ValueError(f"size must be two integers from 1 to {_LONGEST_SIDE}, not {size}")
    backdrop = (0, 0, 0, 0) if background is None else background
    look = Look(
        size=sides.tolist(),
        eye=_arrays.vector("eye", eye),
        target=_arrays.vector("target", target),
        up=_arrays.vector("up", up),
        fov=float(_arrays.numbers("fov", fov)),
        ortho=bool(ortho),
        lit=bool(lit),
        background=_colors.colors("background", backdrop, None)[0].tolist(),
        outline=bool(outline),
    )
    style = Mesh(source, faces, color=color, face_colors=face_colors, vertex_colors=vertex_colors)
    style = replace(style, scalars=scalars, cmap=cmap, clim=clim)
    things: list[Thing] = [style] if faces is not None else _things(source, style)
    picture = Picture(_native.Picture(models(things, opacity), look))
    if output is not None:
        picture.save(output)
    return picture
