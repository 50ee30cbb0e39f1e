"""Every use of matplotlib's private names.

It is tested with matplotlib 3.9 and 3.11. A name that has gone raises
`IncompatibleMatplotlibError`.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

import matplotlib.lines
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.colors import to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform, TransformedPath
from mpl_toolkits.mplot3d import art3d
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
    if _VERSION < (3, 11):
        corners = collection._vec[:3].T
        lengths = np.array([part.stop - part.start for part in collection._segslices], np.intp)
    elif np.any(invalid := collection._invalid_vertices):
        corners, lengths = collection._faces[~invalid], (~invalid).sum(axis=1)
    else:
        corners = collection._faces
        lengths = np.full(len(corners), corners.shape[1])
    return floats(corners), lengths, collection._codes3d, collection._closed


@_checked
def polygon_colors(collection: Any, count: int) -> tuple[Floats, Floats]:
    """Face and edge colours in the order of input. The public getters sort them by depth."""
    faces, edges = collection._facecolor3d, collection._edgecolor3d
    if collection.get_array() is not None:
        collection.update_scalarmappable()
        faces = collection._facecolors if collection._face_is_mapped else faces
        edges = collection._edgecolors if collection._edge_is_mapped else edges
    # Too few colours, or too many, do not repeat: the first is taken for every face.
    return faces if len(faces) == count else faces[:1], edges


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
def offsets(collection: Any) -> Any:
    return collection._offsets3d


@_checked
def marked(line: Any, places: Floats) -> Any:
    """An index of those of a line's places on the canvas that have markers."""
    if (every := line.get_markevery()) is None:
        return slice(None)
    lines: Any = matplotlib.lines
    if isinstance(every[1] if isinstance(every, tuple) else every, float | np.floating):
        chosen = lines._mark_every_path(every, Path(places), Affine2D(), line.axes).vertices
        return np.isin(places @ [1, 1j], chosen @ [1, 1j])
    numbers = np.column_stack([np.arange(len(places))] * 2)
    return lines._mark_every_path(every, Path(numbers), None, None).vertices[:, 0].astype(int)


@_checked
def arrow_positions(arrow: Any) -> Floats | None:
    return None if arrow._posA_posB is None else floats(arrow._posA_posB).reshape(2, 2).copy()


@_checked
def is_clipped_to_limits(artist: Any) -> bool:
    return _VERSION >= (3, 10) and bool(getattr(artist, "_axlim_clip", False))


def has_axis_scales() -> bool:
    """Whether a 3D axis's scale, such as a logarithmic one, moves the data and not just ticks."""
    return _VERSION >= (3, 11)


@_checked
def scaled(axis: Any, values: Floats) -> Floats:
    """Values on an axis's scale, with NaN for those that it has no place for."""
    with np.errstate(invalid="ignore", divide="ignore"):
        valid = np.where(axis._scale.val_in_range(values), values, np.nan)
        return floats(axis.get_transform().transform(valid))


@_checked
def path(vertices: Floats, codes: NDArray[np.uint8]) -> Path:
    """A path, without the checks that take most of the time of making one."""
    private: Any = Path
    made: Path = private._fast_from_codes_and_verts(vertices, codes)
    return made


# What a draw leaves in an artist, for `contains`, legends and the public getters


class _Unprojected(Sequence[Any]):
    """Stands in for one of a collection's attributes, and projects it once that is looked at."""

    def __init__(self, collection: Any, name: str) -> None:
        self.collection, self.name, self.ax = collection, name, collection.axes

    def __reduce__(self) -> tuple[Any, ...]:
        return copy, (self._value(),)

    def _value(self) -> Any:
        if vars(self.collection)[self.name] is self:
            # It may have been removed from its axes since.
            with overridden(self.collection, _axes=self.ax, stale_callback=None, _stale=False):
                type(self.collection).do_3d_projection(self.collection)
        return vars(self.collection)[self.name]

    def __len__(self) -> int:
        return len(self._value())

    def __getitem__(self, index: Any) -> Any:
        return self._value()[index]

    def __array__(self, *args: Any, **kwargs: Any) -> Any:
        return np.asarray(self._value(), *args, **kwargs)


def is_slow_to_project(artist: Artist) -> bool:
    """Whether projecting it can take longer than all our work, which does not need that."""
    return isinstance(artist, art3d.Poly3DCollection | art3d.Line3DCollection)


def project_later(collection: Any) -> float:
    """Stands in for `do_3d_projection`, and has the collection drawn first."""
    has_faces = isinstance(collection, art3d.Poly3DCollection)
    for name in ["_paths", *["_facecolors2d", "_edgecolors2d"] * has_faces]:
        vars(collection)[name] = _Unprojected(collection, name)
    return math.inf


@_checked
def size_markers(scatter: Any) -> None:
    with overridden(scatter, _in_draw=True):
        scatter.set_sizes(scatter._sizes, scatter.axes.figure.dpi)


# Styles


class Hatch(NamedTuple):
    pattern: str
    color: tuple[float, ...]
    width: float


@_checked
def hatch_style(artist: Any, edges: Floats) -> tuple[Any, float]:
    """The colours and the width of a collection's or a patch's hatches, given its `edges`."""
    width = (
        matplotlib.rcParams["hatch.linewidth"] if _VERSION < (3, 10) else artist._hatch_linewidth
    )
    if _VERSION < (3, 11):
        return [artist._hatch_color], width
    # The public getter would give a collection's edge colours sorted by depth.
    follows_edges = isinstance(getattr(artist, "_hatchcolors", None), str) and edges[:, 3].any()
    return edges if follows_edges else np.atleast_2d(artist.get_hatchcolor()), width


def set_hatch(gc: GraphicsContextBase, hatch: Hatch) -> None:
    untyped: Any = gc
    untyped.set_hatch(hatch.pattern)
    untyped.set_hatch_color(hatch.color)
    untyped._hatch_linewidth = hatch.width


def set_hatches(
    gc: GraphicsContextBase, pattern: str, colors: Floats, width: float
) -> dict[str, Floats]:
    """Readies `gc` for a collection, and returns the keywords with which to draw that."""
    set_hatch(gc, Hatch(pattern, tuple(colors[0]), width))
    return {"hatchcolors": colors} if _VERSION >= (3, 11) else {}


@_checked
def dashes(line_or_patch: Any) -> Dashes:
    offset, pattern = line_or_patch._dash_pattern
    return offset, None if pattern is None else tuple(pattern)


@_checked
def marker_style(line: Any) -> MarkerStyle:
    style: MarkerStyle = line._marker
    return style


@_checked
def marker_edge_color(line: Any) -> tuple[float, ...]:
    edge = to_rgba(line.get_markeredgecolor(), line.get_alpha())
    face = line.get_markerfacecolor()
    if _is(line._markeredgecolor, "auto") and not _is(face, "none"):
        return (*edge[:3], to_rgba(face, line.get_alpha())[3])
    return edge


def _is(color: Any, word: str) -> bool:
    return isinstance(color, str) and color.lower() == word


def has_gap_color(artist: Artist) -> bool:
    # Patches have had none until matplotlib 3.11.
    return getattr(artist, "_gapcolor", None) is not None


# Renderers


@_checked
def back_end(renderer: RendererBase) -> RendererBase:
    """The renderer that is really drawing."""
    private: Any = renderer
    return private._renderer if isinstance(renderer, MixedModeRenderer) else renderer


def share_rasterization(draw: Any, wrapper: Any) -> None:
    """Lets `set_rasterized` know that a wrapper can do whatever the `draw` within it can."""
    wrapper._supports_rasterization = getattr(draw, "_supports_rasterization", False)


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
def svg_styled(renderer: Any, gc: GraphicsContextBase, markup: str) -> str:
    """Gives SVG paths the pen of `gc`."""
    cap, join = gc.get_capstyle().replace("projecting", "square"), gc.get_joinstyle()
    if (cap, join) != ("butt", "round"):
        # The file's style sheet sets these two on every element, so they are not inherited.
        own = f'<path style="stroke-linecap:{cap};stroke-linejoin:{join}"'
        markup = markup.replace("<path", own)
    return f'<g style="{renderer._get_style(gc, None)}">{markup}</g>\n'


@_checked
def pdf_operators(renderer: Any, gc: GraphicsContextBase, to_canvas: Affine2D, text: str) -> None:
    """Writes operators whose coordinates run rightwards and downwards, in the style of `gc`."""
    from matplotlib.backends.backend_pdf import Verbatim

    renderer.check_gc(gc)
    left, top = to_canvas.get_matrix()[:2, 2]
    renderer.file.output(Verbatim(f"q 1 0 0 -1 {left:.3f} {top:.3f} cm {text}Q".encode()))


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
def clipping(renderer: RendererBase, region: TransformedPath) -> Iterator[None]:
    """For a while, clips all that is drawn to a region, in place of any other clip path."""
    real = renderer.new_gc

    def new_gc() -> GraphicsContextBase:
        gc = real()
        type(gc).set_clip_path(gc, region)
        overrides.enter_context(overridden(gc, set_clip_path=lambda _: None))
        return gc

    with ExitStack() as overrides:
        overrides.enter_context(overridden(renderer, new_gc=new_gc))
        yield


@contextmanager
def overridden(owner: object, **attributes: Any) -> Iterator[None]:
    """Replaces some of one object's attributes or methods for a while."""
    own = vars(owner)
    before = {name: own[name] for name in attributes if name in own}
    own.update(attributes)
    try:
        yield
    finally:
        for name in attributes:
            own.pop(name, None)
        own.update(before)
