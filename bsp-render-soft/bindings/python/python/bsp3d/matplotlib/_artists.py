"""Which artists can be read, and reading their paths. Reading changes nothing in an artist."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import Collection
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform
from mpl_toolkits.mplot3d import art3d

from . import _markers, _private
from ._parts import Clip, Markers, Outlines, Paths, Pen, clipped_gc, cycled
from ._styles import clip_of, collection_pens, colors, columns, widths
from ._view import View

Parts = Iterator[Paths | Markers]


def unsupported_feature(artist: Any) -> str | None:
    """What keeps an artist from being read, in words. None if all that it draws can be."""
    if _reader(artist) is None:
        return "its kind"
    for name in "draw", "do_3d_projection":
        module = getattr(getattr(artist, name, Artist.draw), "__module__", None) or ""
        if not module.startswith(("matplotlib.", "mpl_toolkits.")):
            return f"its own {name} method"
    is_line = isinstance(artist, art3d.Line3D)
    features = {
        "its path effects": artist.get_path_effects(),
        "its sketch parameters": artist.get_sketch_params(),
        "its agg filter": artist.get_agg_filter(),
        "its clip path": artist.get_clip_on() and artist.get_clip_path(),
        "its transform": not _is_in_place(artist),
        "its gap colour": _private.has_gap_color(artist),
        "its draw style": is_line and artist.get_drawstyle() != "default",
    }
    return next((words for words, present in features.items() if present), None)


def read(artist: Any, view: View) -> Parts:
    reader = _reader(artist)
    assert reader is not None
    return reader(artist, view)


def _reader(artist: Any) -> Callable[[Any, View], Parts] | None:
    return next((reader for kind, reader in _READERS.items() if isinstance(artist, kind)), None)


def _is_in_place(artist: Any) -> bool:
    """Whether an artist goes where the axes project it, and has no transform of its own."""
    if isinstance(artist, art3d.Path3DCollection | art3d.Patch3DCollection):
        return bool(artist.get_transform().is_affine)
    if isinstance(artist, Collection) and np.any(artist.get_offsets()):
        return False
    transform = artist.get_data_transform() if isinstance(artist, Patch) else artist.get_transform()
    return bool(transform == artist.axes.transData)


def _hatch(clip: Clip, style: _private.Hatch, renderer: RendererBase, region: Path) -> None:
    gc = clipped_gc(renderer, clip)
    gc.set_linewidth(0)
    _private.set_hatch(gc, style)
    renderer.draw_path(gc, region, IdentityTransform())
    gc.restore()


def _hatched(artist: Any, paths: Paths, patterns: Sequence[str | None]) -> Parts:
    """`paths`, and over them a stencil for each style of hatch. `patterns` repeat."""
    yield paths
    if not any(patterns):
        return
    tints, width = _private.hatch_style(artist, paths.strokes)
    count, clip = len(paths.fills), clip_of(artist)
    styles = np.column_stack([np.arange(count) % len(patterns), cycled(colors(tints), count)])
    for style in np.unique(styles, axis=0):
        if pattern := patterns[int(style[0])]:
            chosen, (vertices, codes, lengths, closed) = (styles == style).all(1), paths.outlines
            own = np.repeat(chosen, lengths)
            outlines = Outlines(vertices[own], codes[own], lengths[chosen], closed[chosen])
            hatch = _private.Hatch(pattern, tuple(style[1:]), width)
            yield Paths.invisible(outlines, clip, partial(_hatch, clip, hatch))


def _placed(artist: Any, view: View, outlines: Outlines) -> Outlines:
    return outlines._replace(vertices=view.points(artist, outlines.vertices))


def _collection(collection: Any, view: View, outlines: Outlines, fills: Any, strokes: Any) -> Parts:
    count, pens = len(outlines.lengths), collection_pens(collection)
    if outlines.closed.all():
        # A closed outline has no ends. Where it is cut, round caps stand for round joins.
        pens = [
            it._replace(cap="round") if it._replace(cap="round").is_round else it for it in pens
        ]
    fills = cycled(colors(fills), count)
    paths = Paths(
        _placed(collection, view, outlines),
        fills,
        cycled(colors(strokes), count),
        cycled(widths(collection.get_linewidth()), count),
        pens,
        lifted=not isinstance(collection, art3d.Poly3DCollection) and not fills[:, 3].any(),
    )
    own = getattr(collection, "filled", False) and any(collection.hatches)
    return _hatched(collection, paths, collection.hatches if own else [collection.get_hatch()])


def _polygons(collection: Any, view: View) -> Parts:
    outlines = Outlines.of(*_private.polygons(collection))
    tints = _private.polygon_colors(collection, len(outlines.lengths))
    return _collection(collection, view, outlines, *tints)


def _mapped(collection: Any, view: View, outlines: Outlines) -> Parts:
    collection.update_scalarmappable()
    tints = collection.get_facecolor(), collection.get_edgecolor()
    return _collection(collection, view, outlines, *tints)


def _polylines(collection: Any, view: View) -> Parts:
    return _mapped(collection, view, Outlines.of_lines(_private.polylines(collection)))


def _contours(collection: Any, view: View) -> Parts:
    paths = _private.contour_paths(collection)
    outlines = Outlines.of_lines([path[0] for path in paths], [path[1] for path in paths])
    return _mapped(collection, view, outlines)


def _single(artist: Any, view: View, outlines: Outlines, fill: Any, stroke: Any, pen: Pen) -> Paths:
    pen = pen._replace(
        dashes=_private.dashes(artist),
        antialiased=bool(artist.get_antialiased()),
        clip=clip_of(artist),
    )
    tints, width = (colors([fill]), colors([stroke])), widths(artist.get_linewidth())
    return Paths(_placed(artist, view, outlines), *tints, width, [pen], lifted=fill[3] == 0)


def _patch(patch: Any, view: View) -> Parts:
    corners, codes = _private.patch_path(patch, isinstance(patch, art3d.PathPatch3D))
    edge = to_rgba("none") if patch.get_linestyle() == "None" else patch.get_edgecolor()
    outlines, pen = (
        Outlines.of_lines([corners], [codes]),
        Pen(patch.get_capstyle(), patch.get_joinstyle()),
    )
    paths = _single(patch, view, outlines, patch.get_facecolor(), edge, pen)
    return _hatched(patch, paths, [patch.get_hatch()])


def _line(line: Any, view: View) -> Parts:
    data = columns(line.get_data_3d())
    if line.get_linestyle() != "None":
        if line.is_dashed():
            pen = Pen(line.get_dash_capstyle(), line.get_dash_joinstyle())
        else:
            pen = Pen(line.get_solid_capstyle(), line.get_solid_joinstyle())
        color = to_rgba(line.get_color(), line.get_alpha())
        yield _single(line, view, Outlines.of(data, [len(data)]), to_rgba("none"), color, pen)
    yield from _markers.of_line(line, view, data)


_READERS: dict[type, Callable[[Any, View], Parts]] = {
    art3d.Line3D: _line,
    art3d.Poly3DCollection: _polygons,
    art3d.Line3DCollection: _polylines,
    art3d.Collection3D: _contours,
    art3d.Path3DCollection: _markers.of_scatter,
    art3d.Patch3DCollection: _markers.of_patches,
    art3d.Patch3D: _patch,
}
