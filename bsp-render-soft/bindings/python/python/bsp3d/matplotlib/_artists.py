"""Reading each kind of artist."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.path import Path
from mpl_toolkits.mplot3d import art3d
from numpy.typing import NDArray

from .._arrays import Floats
from . import _private
from ._content import Markers, Paths, Pen, Stamp, cycled
from ._private import floats

Parts = Iterator[Paths | Markers]
_Outlines = tuple[Floats, NDArray[np.uint8], NDArray[np.intp]]

_SOLID = (0, None)


def reader_of(artist: Any) -> Callable[[Any], Parts] | None:
    """The function that reads an artist, if all that it draws can be reproduced."""
    methods = (getattr(artist, name, Artist.draw) for name in ("draw", "do_3d_projection"))
    modules = (getattr(method, "__module__", None) or "" for method in methods)
    if (
        not all(module.startswith(("matplotlib.", "mpl_toolkits.")) for module in modules)
        or artist.get_path_effects()
        or artist.get_sketch_params()
        or artist.get_agg_filter()
        or artist.get_clip_path()
    ):
        return None
    if isinstance(artist, art3d.Line3D):
        plain = artist.get_drawstyle() == "default" and artist.get_gapcolor() is None
        return _line if plain and _in_place(artist) and _marked(artist) is not None else None
    readers = {
        art3d.Poly3DCollection: _polygons,
        art3d.Line3DCollection: _polylines,
        art3d.Collection3D: _contours,
        art3d.Path3DCollection: _scatter,
        art3d.Patch3D: _patch,
    }
    reader = next((reader for kind, reader in readers.items() if isinstance(artist, kind)), None)
    if reader is None or not _in_place(artist):
        return None
    if artist.get_hatch() or any(getattr(artist, "hatches", ())):
        return None
    return None if reader is not _patch and _private.has_gap_color(artist) else reader


def _in_place(artist: Any) -> bool:
    """Whether an artist goes where the axes project it, and has no transform of its own."""
    is_scatter = isinstance(artist, art3d.Path3DCollection)
    transform = artist.get_offset_transform() if is_scatter else Artist.get_transform(artist)
    return bool(transform == artist.axes.transData)


def to_axis_scales(ax: Any, points: Floats) -> Floats:
    """Data, in the coordinates that the axes' matrix projects."""
    for column, axis in enumerate([ax.xaxis, ax.yaxis, ax.zaxis]):
        if axis.get_scale() != "linear" and _private.has_axis_scales():
            values, points = points[:, column], points.copy()
            # A logarithmic scale would clip what is not positive, which 3D artists leave out.
            values = np.where(values > 0, values, np.nan) if axis.get_scale() == "log" else values
            with np.errstate(invalid="ignore", divide="ignore"):
                points[:, column] = floats(axis.get_transform().transform(values))
    return points


def _placed(artist: Any, points: Floats) -> Floats:
    ax = artist.axes
    if _private.is_clipped_to_limits(artist):
        low, high = np.sort([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()]).T
        points = np.where((points < low) | (points > high), np.nan, points)
    return to_axis_scales(ax, points)


def _colors(colors: Any, count: int) -> Floats:
    rgba = floats(to_rgba_array(colors) if np.ndim(colors) < 2 else colors)
    return cycled(np.nan_to_num(rgba), count) if len(rgba) else np.zeros((count, 4))


def _widths(widths: Any, count: int) -> Floats:
    return cycled(np.atleast_1d(floats(widths)), count) if np.size(widths) else np.zeros(count)


def _open(vertices: Floats, lengths: NDArray[np.intp]) -> _Outlines:
    # The first vertex of a path is a move, whatever its code.
    return vertices, np.full(len(vertices), Path.LINETO, np.uint8), lengths


def _closed(vertices: Floats, lengths: NDArray[np.intp]) -> _Outlines:
    ends, (_, codes, _) = np.cumsum(lengths), _open(vertices, lengths)
    return np.insert(vertices, ends, 0, axis=0), np.insert(codes, ends, Path.CLOSEPOLY), lengths + 1


def _concatenated(lines: Any) -> tuple[Floats, NDArray[np.intp]]:
    if isinstance(lines, np.ndarray) and lines.ndim == 3:
        return floats(lines).reshape(-1, 3), np.full(len(lines), lines.shape[1])
    points = [floats(line).reshape(-1, 3) for line in lines]
    return np.concatenate([np.empty((0, 3)), *points]), np.array(list(map(len, points)), np.intp)


def _coded(vertices: Floats, lengths: NDArray[np.intp], codes: Any) -> _Outlines:
    pairs = zip(codes, lengths, strict=True)
    each = [np.full(length, Path.LINETO) if own is None else own for own, length in pairs]
    return vertices, np.concatenate([[], *each]).astype(np.uint8), lengths


def _collection_pen(collection: Any) -> Pen:
    cap, join = collection.get_capstyle() or "butt", collection.get_joinstyle() or "round"
    return Pen(cap, join, bool(np.any(collection.get_antialiased())))


def _collection(collection: Any, outlines: _Outlines, fills: Any, strokes: Any) -> Paths:
    vertices, codes, lengths = outlines
    count = len(lengths)
    fills = _colors(fills, count)
    return Paths(
        _placed(collection, vertices),
        codes,
        lengths,
        fills,
        _colors(strokes, count),
        _widths(collection.get_linewidth(), count),
        cycled(collection.get_linestyle() or [_SOLID], count),
        cycled([_collection_pen(collection)], count),
        (fills[:, 3] == 0) & (not isinstance(collection, art3d.Poly3DCollection)),
    )


def _polygons(collection: Any) -> Parts:
    corners, lengths, codes, closed = _private.polygons(collection)
    if codes:
        outlines = _coded(corners, lengths, codes)
    else:
        outlines = (_closed if closed else _open)(corners, lengths)
    yield _collection(collection, outlines, *_private.polygon_colors(collection))


def _polylines(collection: Any) -> Parts:
    collection.update_scalarmappable()
    outlines = _open(*_concatenated(_private.polylines(collection)))
    yield _collection(collection, outlines, collection.get_facecolor(), collection.get_edgecolor())


def _contours(collection: Any) -> Parts:
    collection.update_scalarmappable()
    paths = _private.contour_paths(collection)
    outlines = _coded(*_concatenated([path[0] for path in paths]), [path[1] for path in paths])
    yield _collection(collection, outlines, collection.get_facecolor(), collection.get_edgecolor())


def _single(
    artist: Any, outlines: _Outlines, fill: Any, stroke: Any, pen: Pen, lifted: bool
) -> Paths:
    vertices, codes, lengths = outlines
    return Paths(
        _placed(artist, vertices),
        codes,
        lengths,
        _colors([fill], 1),
        _colors([stroke], 1),
        _widths(artist.get_linewidth(), 1),
        cycled([_private.dashes(artist)], 1),
        cycled([pen], 1),
        np.array([lifted]),
    )


def _patch(patch: Any) -> Parts:
    corners, codes = _private.patch_path(patch, isinstance(patch, art3d.PathPatch3D))
    outlines = _coded(*_concatenated([corners]), [codes])
    pen = Pen(patch.get_capstyle(), patch.get_joinstyle(), bool(patch.get_antialiased()))
    edge = to_rgba("none") if patch.get_linestyle() == "None" else patch.get_edgecolor()
    yield _single(patch, outlines, patch.get_facecolor(), edge, pen, not patch.get_fill())


def _points(coordinates: Any) -> Floats:
    return np.column_stack(np.broadcast_arrays(*(floats(axis).ravel() for axis in coordinates)))


def _marked(line: Any) -> Any:
    """An index of the points that have markers. None if that depends on the view."""
    every = line.get_markevery()
    if every is None or isinstance(every, int | np.integer):
        return slice(None, None, every)
    if isinstance(every, tuple):
        return None if isinstance(every[1], float) else slice(every[0], None, every[1])
    return None if isinstance(every, float) else every


def _line(line: Any) -> Parts:
    points, alpha, smooth = _points(line.get_data_3d()), line.get_alpha(), line.get_antialiased()
    if line.get_linestyle() != "None":
        if line.is_dashed():
            pen = Pen(line.get_dash_capstyle(), line.get_dash_joinstyle(), smooth)
        else:
            pen = Pen(line.get_solid_capstyle(), line.get_solid_joinstyle(), smooth)
        outlines, color = _open(points, np.array([len(points)])), to_rgba(line.get_color(), alpha)
        yield _single(line, outlines, to_rgba("none"), color, pen, lifted=True)

    style, size = _private.marker_style(line), line.get_markersize()
    if not style or size <= 0:
        return
    centers, width = _placed(line, points[_marked(line)]), line.get_markeredgewidth()
    if isinstance(style.get_marker(), str) and style.get_marker() == ",":
        size, width = 72 / line.axes.figure.dpi, 0
    threshold = style.get_snap_threshold()
    snap = None if threshold is None else bool(size * line.axes.figure.dpi / 72 >= threshold)
    pen, count = Pen(style.get_capstyle(), style.get_joinstyle(), smooth), len(centers)
    halves = [(style.get_path(), style.get_transform(), line.get_markerfacecolor())]
    if (other_half := style.get_alt_path()) is not None:
        halves.append((other_half, style.get_alt_transform(), line.get_markerfacecoloralt()))
    for path, transform, color in halves:
        yield Markers(
            centers,
            _colors([to_rgba(color, alpha)], count),
            _colors([to_rgba(line.get_markeredgecolor(), alpha)], count),
            _widths(width, count),
            _widths(size, count),
            cycled([Stamp(path.transformed(transform), pen, _SOLID, snap)], count),
        )


def _scatter(collection: Any) -> Parts:
    # Projecting fades the colours with depth, and sorts them.
    collection.update_scalarmappable()
    collection.do_3d_projection()
    coordinates, areas, widths, order = _private.scatter(collection)
    centers = _placed(collection, _points(coordinates))
    count, unsorted = len(centers), np.argsort(order)
    if count == 0 or not collection.get_paths():
        return
    pen, dashes = _collection_pen(collection), collection.get_linestyle()[0]
    stamps = [Stamp(path, pen, dashes, collection.get_snap()) for path in collection.get_paths()]
    yield Markers(
        centers,
        _colors(collection.get_facecolor(), count)[unsorted],
        _colors(collection.get_edgecolor(), count)[unsorted],
        _widths(widths, count),
        np.sqrt(np.nan_to_num(_widths(areas, count)).clip(0)),
        cycled(stamps, count),
    )
