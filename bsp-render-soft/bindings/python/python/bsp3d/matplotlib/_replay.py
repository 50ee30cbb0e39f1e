"""Drawing the steps of a figure with a matplotlib renderer."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, IdentityTransform

from .. import _native
from . import _private
from ._content import Markers, Paths, Pen
from ._groups import draw_collection, draw_fills, draw_group, pixels_per_point


@dataclass
class Replay:
    renderer: RendererBase
    new_gc: Callable[[], GraphicsContextBase]
    to_canvas: Affine2D
    paths: Paths
    markers: Markers

    def draw(self, plot: _native.Plot, shot: object) -> None:
        for step in plot.steps(shot, isinstance(self.renderer, RendererSVG)):
            gc = self.new_gc()
            if isinstance(step, str):
                _private.svg_markup(self.renderer, gc, self.to_canvas, step)
            elif isinstance(step, _native.Fills):
                draw_fills(self.renderer, gc, self.to_canvas, step)
            elif isinstance(step, _native.Group):
                draw_group(self.renderer, gc, self.to_canvas, step)
            elif isinstance(step, _native.Lines):
                self._lines(gc, step)
            else:
                self._markers(gc, step)
            gc.restore()

    def _lines(self, gc: GraphicsContextBase, lines: _native.Lines) -> None:
        paths, chosen = self.paths, lines.paths
        pen: Pen = paths.pens[chosen[0]]
        starts = lines.starts / pixels_per_point(self.renderer)
        dashes = [
            (0, None) if pattern is None else ((offset + start) % sum(pattern), pattern)
            for (offset, pattern), start in zip(paths.dashes[chosen], starts, strict=True)
        ]
        gc.set_joinstyle(pen.join)
        gc.set_capstyle(pen.cap if lines.capped or dashes[0][1] is not None else "butt")
        draw_collection(
            self.renderer,
            gc,
            [Path(*outline) for outline in lines.outlines],
            self.to_canvas,
            strokes=paths.strokes[chosen],
            widths=paths.widths[chosen],
            dashes=dashes,
            antialiased=pen.antialiased,
        )

    def _markers(self, gc: GraphicsContextBase, run: _native.Markers) -> None:
        markers, chosen = self.markers, run.markers
        stamps, fills, strokes = (
            markers.stamps[chosen],
            markers.fills[chosen],
            markers.strokes[chosen],
        )
        scales = markers.sizes[chosen] * pixels_per_point(self.renderer)
        widths, first = markers.widths[chosen], stamps[0]
        gc.set_joinstyle(first.pen.join)
        gc.set_capstyle(first.pen.cap)
        gc.set_snap(first.snap)
        one_shape = all(stamp is first for stamp in stamps) and (scales == scales[0]).all()
        if (
            one_shape
            and len(chosen) > 1
            and all((it == it[0]).all() for it in (fills, strokes, widths))
        ):
            gc.set_foreground(tuple(strokes[0]), isRGBA=True)
            gc.set_linewidth(widths[0] if strokes[0, 3] else 0)
            gc.set_dashes(*first.dashes)
            gc.set_antialiased(first.pen.antialiased)
            scale, fill = Affine2D().scale(scales[0]), tuple(fills[0]) if fills[0, 3] else None
            self.renderer.draw_markers(
                gc, first.path, scale, Path(run.centers), self.to_canvas, fill
            )
            return
        if one_shape:
            stamps, scales = stamps[:1], scales[:1]
        transforms = np.zeros((len(scales), 3, 3))
        transforms[:, 0, 0] = transforms[:, 1, 1] = scales
        transforms[:, 2, 2] = 1
        draw_collection(
            self.renderer,
            gc,
            [stamp.path for stamp in stamps],
            IdentityTransform(),
            transforms=transforms,
            offsets=self.to_canvas.transform(run.centers),
            fills=fills,
            strokes=strokes,
            widths=widths,
            dashes=[stamp.dashes for stamp in stamps],
            antialiased=first.pen.antialiased,
        )
