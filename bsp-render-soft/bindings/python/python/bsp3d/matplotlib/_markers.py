"""Reading markers. Each is drawn by the renderer's call that matplotlib would have used."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, IdentityTransform, Transform
from numpy.typing import NDArray

from .._arrays import Floats
from . import _private
from ._groups import draw_collection
from ._parts import SOLID, Markers, Pen, cycled
from ._styles import clip_of, collection_pens, colors, columns, widths
from ._view import View


def _radius(path: Path) -> float:
    """How far a marker's shape reaches from its origin."""
    drawn = np.asarray(path.vertices)
    drawn = drawn if path.codes is None else drawn[path.codes != Path.CLOSEPOLY]
    return float(np.hypot(*np.nan_to_num(drawn).T).max(initial=0))


def _alike(
    shape: tuple[Path, Transform],
    style: tuple[Any, Any, float],
    pen: Pen,
    snap: bool | None,
    offsets: Floats,
    renderer: RendererBase,
    chosen: NDArray[Any],
) -> None:
    gc, (fill, stroke, width) = pen.gc(renderer), style
    gc.set_snap(snap)
    gc.set_foreground(tuple(stroke), isRGBA=True)
    gc.set_linewidth(width)
    renderer.draw_markers(gc, *shape, Path(offsets[chosen]), IdentityTransform(), tuple(fill))
    gc.restore()


def of_line(line: Any, view: View, data: Floats) -> Iterator[Markers]:
    style, size = _private.marker_style(line), line.get_markersize() * view.pixel
    if not style or size <= 0 or len(data) == 0:
        return
    centers = view.points(line, data)
    offsets = view.places(centers)[:, :2]
    marked = _private.marked(line, offsets)
    centers, offsets, width = centers[marked], offsets[marked], line.get_markeredgewidth()
    threshold = style.get_snap_threshold()
    snap = None if threshold is None else bool(size >= threshold)
    if isinstance(style.get_marker(), str) and style.get_marker() == ",":
        size, width = 1, 0
    pen = Pen(
        style.get_capstyle(), style.get_joinstyle(), SOLID, line.get_antialiased(), clip_of(line)
    )
    halves = [(style.get_path(), style.get_transform(), line.get_markerfacecolor())]
    if other_half := style.get_alt_path():
        halves.append((other_half, style.get_alt_transform(), line.get_markerfacecoloralt()))
    edge, each = _private.marker_edge_color(line), np.ones(len(centers))
    for path, transform, color in halves:
        shape = path, transform + Affine2D().scale(size)
        reach = _radius(path.transformed(shape[1])) + pen.reach * width * view.pixel
        looks = to_rgba(color, line.get_alpha()), edge, width
        draw = partial(_alike, shape, looks, pen, snap, offsets)
        yield Markers(centers, (size + width * view.pixel) * each, reach * each, pen.clip, draw)


def of_scatter(collection: Any, view: View) -> Iterator[Markers]:
    coordinates, areas, line_widths, order = _private.scatter(collection)
    scales = np.sqrt(widths(areas).clip(0)) * view.pixel if np.size(areas) else np.ones(1)
    transforms = np.zeros((len(scales), 3, 3))
    transforms[:, 0, 0] = transforms[:, 1, 1] = scales
    transforms[:, 2, 2] = 1
    # matplotlib has faded the colours with depth, and sorted them.
    collection.update_scalarmappable()
    faces, edges = colors(collection.get_facecolor()), colors(collection.get_edgecolor())
    faces, edges = (it[np.argsort(order)] if len(it) > 1 else it for it in (faces, edges))
    return _of_collection(collection, view, coordinates, transforms, faces, edges, line_widths)


def of_patches(collection: Any, view: View) -> Iterator[Markers]:
    """A Patch3DCollection is flat shapes that face the viewer, each at the depth of its offset."""
    collection.update_scalarmappable()
    looks = colors(collection.get_facecolor()), colors(collection.get_edgecolor())
    coordinates, unscaled = _private.offsets(collection), np.eye(3)[None]
    return _of_collection(
        collection, view, coordinates, unscaled, *looks, collection.get_linewidth()
    )


def _of_collection(
    collection: Any,
    view: View,
    coordinates: Any,
    transforms: Floats,
    faces: Floats,
    edges: Floats,
    line_widths: Any,
) -> Iterator[Markers]:
    paths = [path.transformed(collection.get_transform()) for path in collection.get_paths()]
    paths = [path for path in paths if len(path)]
    points = view.points(collection, columns(coordinates))
    if not paths or len(points) == 0:
        return
    count, line_widths = max(len(points), len(paths)), widths(line_widths)
    places = view.places(cycled(points, count))
    to_offsets = view.ax.transData.inverted() + collection.get_offset_transform()
    offsets = to_offsets.transform(places[:, :2])

    # A shape that is not around its origin goes by the middle of its box.
    boxes = np.array([path.get_extents().get_points() for path in paths])
    aside = (boxes.prod(axis=1) > 0).any(axis=1, keepdims=True)
    middles, scales = boxes.mean(axis=1) * aside, cycled(transforms[:, 0, 0], count)
    radii = [
        _radius(Path(it.vertices - at, it.codes)) for it, at in zip(paths, middles, strict=True)
    ]
    places[:, :2] = offsets + cycled(middles, count) * scales[:, None]
    pens, rims = collection_pens(collection), cycled(line_widths, count) * view.pixel
    diameters = cycled(np.ptp(boxes, axis=1).max(axis=1), count) * scales + rims
    reaches = cycled(np.array(radii), count) * scales + pens[0].reach * rims
    pattern, snap = collection.get_hatch(), collection.get_snap()

    def draw(renderer: RendererBase, chosen: NDArray[Any]) -> None:
        def own(values: NDArray[Any]) -> NDArray[Any]:
            return values if len(values) < 2 else values[chosen % len(values)]

        gc, hatching = pens[0].gc(renderer), {}
        gc.set_snap(snap)
        if pattern:
            tints, width = _private.hatch_style(collection, edges)
            hatching = _private.set_hatches(gc, pattern, own(colors(tints)), width)
        draw_collection(
            renderer,
            gc,
            [paths[index] for index in own(np.arange(len(paths)))],
            IdentityTransform(),
            transforms=own(transforms),
            offsets=offsets[chosen],
            fills=own(faces),
            strokes=own(edges),
            widths=own(line_widths),
            dashes=[pens[index].dashes for index in own(np.arange(len(pens)))],
            antialiased=pens[0].antialiased,
            **hatching,
        )
        gc.restore()

    styles = paths, transforms, faces, edges, line_widths, pens
    # A line that ends at a marker stays under it only if their points are exactly the same.
    moved = aside.any() or collection.get_offset_transform() != view.ax.transData
    centers = view.points_at(places) if moved else cycled(points, count)
    if all(len(style) == 1 for style in styles) and pens[0].dashes == SOLID and not pattern:
        shape, looks = (paths[0], Affine2D(transforms[0])), (faces[0], edges[0], line_widths[0])
        alike = partial(_alike, shape, looks, pens[0], snap, offsets)
        yield Markers(centers, diameters, reaches, pens[0].clip, alike)
    else:
        yield Markers(centers, diameters, reaches, pens[0].clip, draw)
