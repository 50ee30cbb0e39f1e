"""One call from a mesh or a model file to PNG, SVG or PDF."""

import os
import warnings
from base64 import b64encode
from pathlib import Path
from typing import NamedTuple

from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Faces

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
    opacity: float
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


def draw(
    source: ArrayLike | str | os.PathLike[str],
    faces: Faces | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    color: ArrayLike | None = None,
    face_colors: ArrayLike | None = None,
    vertex_colors: ArrayLike | None = None,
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
    """Draws vertices and faces, or an OBJ, STL, PLY or glTF file, with exact transparency.

    Colours are RGB or RGBA, as floats from 0 to 1 or integers from 0 to 255.

    Args:
        source: Vertices of shape (n, 3), or the path of a model file.
        faces: With vertices, a table of indices or a list of polygons.
        output: A .png, .svg or .pdf file to write.
        color: The colour of every face.
        face_colors: A colour for each face.
        vertex_colors: A colour for each vertex.
        opacity: Scales the opacity of everything.
        size: Width and height, in pixels.
        eye: Where the camera stands. By default it frames the whole model.
        target: What it looks at; by default the model's centre.
        up: Which way is up.
        fov: The angle from the picture's bottom to its top, in degrees.
        ortho: Whether to project in parallel.
        lit: Whether faces are shaded by a light that follows the camera.
        background: A colour, or None for none.
        outline: Whether SVG and PDF stroke silhouettes, borders and creases.

    >>> picture = draw([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]], color=(1, 0, 0))
    >>> "<svg" in picture.svg()
    True
    """
    if output is not None:
        _suffix(output)
    sides = _arrays.numbers("size", size)
    in_range = ((sides >= 1) & (sides <= _LONGEST_SIDE)).all()
    if sides.shape != (2,) or sides.dtype.kind == "f" or not in_range:
        raise ValueError(f"size must be two integers from 1 to {_LONGEST_SIDE}, not {size}")
    if not 0 <= _arrays.numbers("opacity", opacity) <= 1:
        raise ValueError(f"opacity must be from 0 to 1, not {opacity}")
    backdrop = (0, 0, 0, 0) if background is None else background
    look = Look(
        size=sides.tolist(),
        eye=_arrays.vector("eye", eye),
        target=_arrays.vector("target", target),
        up=_arrays.vector("up", up),
        fov=float(_arrays.numbers("fov", fov)),
        ortho=bool(ortho),
        opacity=opacity,
        lit=bool(lit),
        background=_arrays.colors("background", backdrop, None)[0].tolist(),
        outline=bool(outline),
    )
    tints = sum(tint is not None for tint in (color, face_colors, vertex_colors))
    if isinstance(source, str | os.PathLike):
        if faces is not None or tints:
            raise TypeError("faces and colours go with vertices, not with a model file")
        os.stat(source)  # A missing file is the usual OSError.
        model = _native.Model.load(source)
        for warning in model.warnings:
            warnings.warn(warning, stacklevel=2)
    elif faces is None:
        raise TypeError("faces must be given with vertices")
    elif tints > 1:
        raise TypeError("give only one of color, face_colors and vertex_colors")
    else:
        mesh = _arrays.mesh(source, faces)
        if face_colors is None:
            fills = _arrays.colors("color", color if vertex_colors is None else (1, 1, 1), None)
        else:
            fills = _arrays.colors("face_colors", face_colors, len(mesh.starts) - 1)
        shades = _arrays.colors("vertex_colors", vertex_colors, len(mesh.vertices))
        model = _native.Model(mesh, fills, shades)
    picture = Picture(_native.Picture(model, look))
    if output is not None:
        picture.save(output)
    return picture
