"""Filling faces without seams, in each kind of renderer.

Anti-aliased paths that abut let the background through. So the faces of a group are painted
opaque on a layer of their own, over a widened backing, and that layer is clipped and blended in.
For SVG the native module writes that itself.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_pdf import RendererPdf
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, IdentityTransform, Transform
from numpy.typing import NDArray

from .._arrays import Floats
from .._native import Fills, Group
from . import _private

_NO_COLORS = np.empty((0, 4))
_NO_TRANSFORMS = np.empty((0, 3, 3))
_NO_OFFSET = np.zeros((1, 2))
_NO_WIDTH = np.zeros(1)


def pixels_per_point(renderer: RendererBase) -> float:
    return float(np.asarray(renderer.points_to_pixels(1.0), float))


def draw_collection(
    renderer: RendererBase,
    gc: GraphicsContextBase,
    paths: Sequence[Path],
    transform: Transform,
    *,
    transforms: Floats = _NO_TRANSFORMS,
    offsets: Floats = _NO_OFFSET,
    fills: Floats = _NO_COLORS,
    strokes: Floats = _NO_COLORS,
    widths: Floats = _NO_WIDTH,
    dashes: Sequence[_private.Dashes] = ((0, None),),
    antialiased: bool = True,
    **hatching: Floats,
) -> None:
    """`renderer.draw_path_collection`, with defaults."""
    untyped: Any = renderer
    placing = transform, paths, transforms, offsets, IdentityTransform()
    styles = fills, strokes, widths, dashes, [antialiased]
    untyped.draw_path_collection(gc, *placing, *styles, [None], "screen", **hatching)


def draw_fills(
    renderer: RendererBase, gc: GraphicsContextBase, transform: Transform, fills: Fills
) -> None:
    paths = [_private.path(*outline) for outline in fills.outlines]
    widths = fills.widths / pixels_per_point(renderer)
    strokes = fills.colors * (widths > 0)[:, None]
    draw_collection(
        renderer, gc, paths, transform, fills=fills.colors, strokes=strokes, widths=widths
    )


def draw_group(
    renderer: RendererBase, gc: GraphicsContextBase, transform: Affine2D, group: Group
) -> None:
    if isinstance(renderer, RendererAgg):
        _agg_group(renderer, gc, transform, group)
    elif isinstance(renderer, RendererPdf):
        clip = _private.pdf_path(Path(*group.clip), transform)
        content, mask = _pdf_fills(transform, group.fills), group.mask
        greys = None if mask is None else _pdf_fills(transform, mask)
        _private.pdf_group(renderer, gc, clip, content, group.opacity, greys)
    else:
        # The order is as right, though seams may show. The backing has no opacity.
        shown = np.flatnonzero(group.alphas)
        paths = [Path(*group.fills.outlines[index]) for index in shown]
        colors = np.column_stack([group.fills.colors[:, :3], group.alphas])[shown]
        draw_collection(renderer, gc, paths, transform, fills=colors)


def coverage(region: Path, origin: tuple[int, int], size: tuple[int, ...]) -> NDArray[np.float32]:
    """The share of each pixel of a rectangle that is in a region, bottom row first."""
    layer = RendererAgg(size[0], size[1], 72)
    gc, to_layer = layer.new_gc(), Affine2D().translate(-origin[0], -origin[1])
    gc.set_snap(False)
    draw_collection(layer, gc, [region], to_layer, fills=np.ones((1, 4)))
    return np.asarray(layer.buffer_rgba(), np.float32)[::-1, :, 3] / np.float32(255)


def _agg_group(
    renderer: RendererAgg, gc: GraphicsContextBase, transform: Affine2D, group: Group
) -> None:
    corners = transform.transform(group.clip[0])
    left, bottom = np.floor(corners.min(axis=0)).astype(int)
    width, height = np.ceil(corners.max(axis=0)).astype(int) - (left, bottom) + 1
    layer = RendererAgg(width, height, renderer.dpi)
    to_layer, plain = transform + Affine2D().translate(-left, -bottom), layer.new_gc()
    plain.set_snap(False)

    def taken() -> NDArray[np.uint8]:
        pixels = np.array(layer.buffer_rgba())
        layer.clear()
        return pixels

    draw_collection(layer, plain, [Path(*group.clip)], to_layer, fills=np.ones((1, 4)))
    share = taken()[..., 3] * np.float32(group.opacity / 255)
    if group.mask is not None:
        draw_fills(layer, plain, to_layer, group.mask)
        share *= taken()[..., 0] * np.float32(1 / 255)
    draw_fills(layer, plain, to_layer, group.fills)
    image = taken()
    image[..., 3] = image[..., 3] * share + 0.5
    renderer.draw_image(gc, left, bottom, image[::-1])


def _pdf_fills(transform: Transform, fills: Fills) -> bytes:
    operators = [b"1 j [] 0 d"]
    for outline, color, width in zip(fills.outlines, fills.colors, fills.widths, strict=True):
        rgb, path = (
            b"%.4g %.4g %.4g" % tuple(color[:3]),
            _private.pdf_path(Path(*outline), transform),
        )
        stroke = b"%s RG %.4g w %s B" % (rgb, width, path)
        operators.append(b"%s rg %s" % (rgb, stroke if width else path + b" f"))
    return b"\n".join(operators)
