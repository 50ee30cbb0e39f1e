"""Plots in parallel planes, such as waterfalls and contours, in which nothing has to be cut.

Their paths are drawn whole, from the farthest plane to the nearest, just as matplotlib would.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform
from numpy.typing import NDArray

from .._arrays import Floats
from ._content import Content
from ._groups import draw_collection
from ._parts import Outlines
from ._view import View


def _starts(outlines: Outlines) -> NDArray[np.intp]:
    return np.concatenate([[0], np.cumsum(outlines.lengths, dtype=np.intp)])


def _levels(outlines: Outlines, axis: int) -> Floats | None:
    """Each path's coordinate on an axis, or NaN if it is empty. None if one is not level."""
    values, shown = outlines.vertices[:, axis], outlines.lengths > 0
    levels, starts = np.full(len(shown), np.nan), _starts(outlines)[:-1][shown]
    levels[shown] = np.fmin.reduceat(values, starts)
    return None if (np.fmax.reduceat(values, starts) > levels[shown]).any() else levels


def _first_path(outlines: Outlines) -> Outlines:
    return outlines._replace(
        vertices=outlines.vertices[: outlines.lengths[:1].sum()], lengths=outlines.lengths[:1]
    )


def layered_order(content: Content, view: View) -> NDArray[np.intp] | None:
    """The paths and then the markers, by their numbers, from far to near. None if it needs cuts."""
    if content.stencils or not content.paths:
        return None
    for axis in range(3):
        # Most plots fail at the first path.
        likely = all(_levels(_first_path(it.outlines), axis) is not None for it in content.paths)
        if likely and (order := _order_along(axis, content, view)) is not None:
            return order
    return None


def _order_along(axis: int, content: Content, view: View) -> NDArray[np.intp] | None:
    levels = [_levels(part.outlines, axis) for part in content.paths]
    known = [own for own in levels if own is not None]
    spread = [batch for batch in content.batches if len(np.unique(batch.centers[:, axis])) > 1]
    # Clouds of markers would take turns too often.
    if len(known) < len(levels) or len(spread) > 1:
        return None
    level, filled = np.concatenate(known), content.fills[:, 3] > 0
    # Faces in one plane may adjoin, and would then show seams.
    if len(np.unique(level[filled], equal_nan=False)) < filled.sum():
        return None
    if not all(view.is_before_the_eye(part.outlines.vertices) for part in content.paths):
        return None

    # Curves and markers are lifted towards the eye, as they are in any other plot.
    anchors = np.tile(view.limits.mean(axis=0), (len(level), 1))
    anchors[:, axis] = level
    lifted = np.repeat([part.lifted for part in content.paths], list(map(len, known)))
    anchors[lifted] = view.nearer(anchors[lifted], view.lift)
    balls = view.nearer(content.centers, view.lift + content.diameters / 2)
    level = np.concatenate([anchors, balls])[:, axis]
    eye = np.linalg.inv(view.matrix)[:, 2]
    distance = abs(level - eye[axis] / eye[3]) if view.matrix[3, :3].any() else level * eye[axis]
    is_face = np.pad(filled, (0, len(level) - len(filled)))
    order = np.lexsort((~is_face, -distance))
    return np.asarray(order[np.isfinite(distance[order])])


def draw_layers(renderer: RendererBase, content: Content, view: View, order: NDArray[Any]) -> None:
    paths = [path for part in content.paths for path in _on_canvas(part.outlines, view)]
    sizes = [len(batch.centers) for batch in content.batches]
    firsts = len(paths) + np.cumsum([0, *sizes])
    # Pens count up from 0, and batches down from -1.
    tools = np.concatenate([content.pen_numbers, ~np.repeat(np.arange(len(sizes)), sizes)])
    for run in np.split(order, np.flatnonzero(np.diff(tools[order])) + 1) if len(order) else ():
        if (tool := tools[run[0]]) < 0:
            batch, rows = content.batches[~tool], run - firsts[~tool]
            depths = view.places(batch.centers[rows])[:, 2]
            batch.draw(renderer, rows[np.argsort(-depths, kind="stable")])
            continue
        pen = content.pens[tool]
        gc = pen.gc(renderer)
        gc.set_snap(None)
        if content.fills[run, 3].any() or not any(paths[it].should_simplify for it in run):
            draw_collection(
                renderer,
                gc,
                [paths[number] for number in run],
                IdentityTransform(),
                fills=content.fills[run],
                strokes=content.strokes[run],
                widths=content.widths[run],
                dashes=[pen.dashes],
                antialiased=pen.antialiased,
            )
        else:
            # Only this call leaves out the points of a long curve that make no difference.
            for number in run:
                renderer.draw_path(
                    content.apply_stroke(gc, number), paths[number], IdentityTransform()
                )
        gc.restore()


def _on_canvas(outlines: Outlines, view: View) -> list[Path]:
    vertices, codes = view.places(outlines.vertices)[:, :2], outlines.codes.copy()
    starts, shown = _starts(outlines), outlines.lengths > 0
    codes[starts[:-1][shown]] = Path.MOVETO
    closing = outlines.closed & shown
    vertices = np.insert(vertices, starts[1:][closing], vertices[starts[:-1][closing]], axis=0)
    codes = np.insert(codes, starts[1:][closing], Path.CLOSEPOLY)
    starts[1:] += np.cumsum(closing)
    return [Path(vertices[start:end], codes[start:end]) for start, end in pairwise(starts)]
