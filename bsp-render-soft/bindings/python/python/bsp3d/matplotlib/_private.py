"""Every use of matplotlib's private names.

It is tested with matplotlib 3.9 and 3.11. A name that has gone raises
`IncompatibleMatplotlibError`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.collections import Collection, PolyCollection
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import NDArray

from .._arrays import Floats

Dashes = tuple[float, Any]
"""An offset, and the lengths of dashes and gaps or None, in points."""

_VERSION = matplotlib.__version_info__[:2]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class IncompatibleMatplotlibError(RuntimeError):
    """The installed matplotlib lacks something that bsp3d relies on."""


def _incompatible(cause: object) -> IncompatibleMatplotlibError:
    return IncompatibleMatplotlibError(
        f"bsp3d does not work with matplotlib {matplotlib.__version__}: {cause}. "
        "It is tested with matplotlib 3.9 to 3.11."
    )


def _checked(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    @wraps(function)
    def checked(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        try:
            return function(*args, **kwargs)
        except (AttributeError, ImportError) as error:
            raise _incompatible(error) from error

    return checked


def check_version() -> None:
    if _VERSION < (3, 9):
        raise _incompatible("it is too old")


def floats(values: Any) -> Floats:
    """A plain array, with NaN for what is masked."""
    if np.ma.isMaskedArray(values):
        return np.asarray(np.ma.filled(values.astype(float), np.nan))
    return np.asarray(values, float)


# Geometry


@_checked
def polygons(collection: Any) -> tuple[Floats, NDArray[np.intp], Any, bool]:
    """A Poly3DCollection's corners, how many each face has, their codes, and if faces close."""
    if _VERSION >= (3, 11):
        valid = np.broadcast_to(
            np.logical_not(collection._invalid_vertices), collection._faces.shape[:2]
        )
        corners, lengths = collection._faces[valid], valid.sum(axis=1)
    else:
        corners = collection._vec[:3].T
        lengths = np.array([part.stop - part.start for part in collection._segslices], np.intp)
    return floats(corners), lengths, collection._codes3d, collection._closed


@_checked
def polygon_colors(collection: Any) -> tuple[Floats, Floats]:
    """Face and edge colours in the order of input. The public getters sort them by depth."""
    collection.update_scalarmappable()
    mapped = collection.get_array() is not None
    faces, edges = collection._facecolor3d, collection._edgecolor3d
    if mapped and collection._face_is_mapped:
        faces = PolyCollection.get_facecolor(collection)
    if mapped and collection._edge_is_mapped:
        edges = collection._edgecolors
    # Edges that follow their faces do so through a change of colour map too.
    return faces, faces if isinstance(collection._edgecolors, str) else edges


@_checked
def polylines(collection: Any) -> Any:
    return collection._segments3d


@_checked
def contour_paths(collection: Any) -> Any:
    """Pairs of vertices and codes."""
    return collection._3dverts_codes


@_checked
def patch_path(patch: Any, has_codes: bool) -> tuple[Any, Any]:
    return patch._segment3d, patch._code3d if has_codes else None


@_checked
def scatter(collection: Any) -> tuple[Any, Any, Any, NDArray[np.intp]]:
    """A projected scatter's coordinates, sizes and edge widths, and the order of its colours."""
    order = np.ma.getdata(collection._z_markers_idx)
    return collection._offsets3d, collection._sizes3d, collection._linewidths3d, order


@_checked
def is_clipped_to_limits(artist: Any) -> bool:
    return _VERSION >= (3, 10) and bool(artist._axlim_clip)


def has_axis_scales() -> bool:
    """Whether a 3D axis's scale, such as a logarithmic one, moves the data and not just ticks."""
    return _VERSION >= (3, 11)


# Styles


@_checked
def dashes(line_or_patch: Any) -> Dashes:
    offset, pattern = line_or_patch._dash_pattern
    return offset, pattern


@_checked
def marker_style(line: Any) -> MarkerStyle:
    style: MarkerStyle = line._marker
    return style


@_checked
def has_gap_color(collection: Collection) -> bool:
    private: Any = collection
    return private._gapcolor is not None


# Renderers


@_checked
def back_end(renderer: RendererBase) -> RendererBase:
    """The renderer that is really drawing."""
    private: Any = renderer
    return private._renderer if isinstance(renderer, MixedModeRenderer) else renderer


def is_dry_run(renderer: RendererBase) -> bool:
    """Whether the figure is being drawn only to lay it out, with its renderer's methods masked."""
    return "open_group" in vars(renderer)


@_checked
def svg_markup(renderer: Any, gc: GraphicsContextBase, to_canvas: Affine2D, markup: str) -> None:
    """Writes SVG elements whose coordinates run rightwards and downwards, clipped as `gc` says."""
    writer, (left, top) = renderer.writer, to_canvas.transform((0, 0))
    writer.start("g", renderer._get_clip_attrs(gc))
    writer.start("g", transform=f"translate({left:g} {round(renderer.height - top):g})")
    # The writer escapes all that it is given, so we go round it once it has written what it holds.
    writer._XMLWriter__flush()
    writer._XMLWriter__write(markup)
    writer.end("g")
    writer.end("g")


@_checked
def pdf_path(path: Path, transform: Transform) -> bytes:
    from matplotlib.backends.backend_pdf import PdfFile

    return bytes(PdfFile.pathOperations(path, transform, simplify=False)[0].pdfRepr())


class _PdfForms:
    """Stands in for a PDF file's `writeObject`, to add names to its table of XObjects."""

    def __init__(self, file: Any) -> None:
        self.write, self.table = file.writeObject, file.XObjectObject
        self.forms: dict[str, Any] = {}

    def __call__(self, target: Any, contents: Any) -> None:
        self.write(target, {**contents, **self.forms} if target is self.table else contents)


@_checked
def pdf_group(
    renderer: Any,
    gc: GraphicsContextBase,
    clip: bytes,
    content: bytes,
    opacity: float,
    mask: bytes | None,
) -> None:
    """Paints `content` as a transparency group, which matplotlib has no call for."""
    from matplotlib.backends.backend_pdf import Name, Op, Verbatim

    file = renderer.file

    def form(operators: bytes, **entries: Any) -> Any:
        reference = file.reserveObject("group")
        page = [0, 0, 72 * file.width, 72 * file.height]
        header = {"Type": Name("XObject"), "Subtype": Name("Form"), "BBox": page, "Resources": {}}
        # The file writes whatever is in this list as a stream, once its pages are done.
        file._soft_mask_groups.append((reference, header | entries, [Verbatim(operators)]))
        return reference

    group = {"S": Name("Transparency"), "CS": Name("DeviceRGB"), "I": True}
    state: dict[str, Any] = {"ca": opacity, "CA": opacity}
    if mask is not None:
        state["SMask"] = {"S": Name("Luminosity"), "G": form(mask, Group=group)}
    resources = {"ExtGState": {"G": state}, "XObject": {"X": form(content, Group=group)}}
    if not isinstance(file.writeObject, _PdfForms):
        file.writeObject = _PdfForms(file)
    name = f"Bsp{len(file.writeObject.forms)}"
    file.writeObject.forms[name] = form(clip + b" W n /G gs /X Do", Resources=resources)
    renderer.check_gc(gc)
    file.output(Name(name), Op.use_xobject)


@contextmanager
def overridden(artist: Artist, **methods: Callable[..., Any]) -> Iterator[None]:
    """Replaces some of one artist's methods for a while."""
    vars(artist).update(methods)
    try:
        yield
    finally:
        for name in methods:
            del vars(artist)[name]
