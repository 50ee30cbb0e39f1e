"""Drawing the steps of a figure with a matplotlib renderer."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_pdf import RendererPdf
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from .. import _native
from . import _private
from ._content import Content
from ._groups import draw_collection, draw_fills, draw_group, pixels_per_point
from ._parts import clipped_gc

Step = _native.Fills | _native.Group | _native.Stencil | _native.Lines | _native.Markers | str

_UNIT_SEGMENT = Path([(0, 0), (1, 0)])


class Replay:
    def __init__(self, renderer: RendererBase, content: Content, to_canvas: Affine2D) -> None:
        self.renderer, self.content, self.to_canvas = renderer, content, to_canvas
        self.firsts = np.cumsum([0, *(len(batch.centers) for batch in content.batches)])

    def draw(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if isinstance(step, _native.Lines):
                self._lines(step)
            elif isinstance(step, _native.Markers):
                rows = step.numbers - self.firsts[step.batch]
                self.content.batches[step.batch].draw(self.renderer, rows)
            elif isinstance(step, _native.Stencil):
                region = _private.path(*step.region).transformed(self.to_canvas)
                self.content.stencils[step.number](self.renderer, region)
            else:
                self._faces(step)

    def draw_over(
        self, image: NDArray[np.uint8], footprint: NDArray[np.bool_], steps: list[Step]
    ) -> None:
        """On Agg, draws the steps within their footprint, and the image everywhere else."""
        renderer: Any = self.renderer
        assert isinstance(self.renderer, RendererAgg)
        left, top = np.round(self.to_canvas.transform((0, 0))).astype(int)
        if steps:
            canvas = np.asarray(renderer.buffer_rgba()).view(np.uint32)[..., 0]
            before, outside = canvas.copy(), np.ones(canvas.shape, bool)
            outside[len(canvas) - top :, left:][: len(image), : image.shape[1]] = ~footprint
            self.draw(steps)
            np.copyto(canvas, before, where=outside)
            image[..., 3][footprint] = 0
        gc = clipped_gc(renderer, self.content.face_clip)
        renderer.draw_image(gc, left, top - len(image), image[::-1])

    def _faces(self, step: _native.Fills | _native.Group | str) -> None:
        gc = clipped_gc(self.renderer, self.content.face_clip)
        if isinstance(step, str):
            _private.svg_markup(self.renderer, gc, self.to_canvas, step)
        elif isinstance(step, _native.Fills):
            draw_fills(self.renderer, gc, self.to_canvas, step)
        else:
            draw_group(self.renderer, gc, self.to_canvas, step)
        gc.restore()

    def _lines(self, lines: _native.Lines) -> None:
        renderer, pen = self.renderer, self.content.pens[lines.pen]
        gc, (offset, pattern) = pen.gc(renderer), pen.dashes
        if pattern is None and not lines.capped:
            gc.set_capstyle("butt")
        # matplotlib's own writers take far longer over a path, and a line may be in many pieces.
        if pattern is None and isinstance(renderer, RendererSVG):
            runs = (
                _private.svg_styled(renderer, self.content.apply_stroke(gc, path), text)
                for path, text in lines.svg()
            )
            _private.svg_markup(renderer, gc, self.to_canvas, "".join(runs))
        elif pattern is None and isinstance(renderer, RendererPdf):
            for path, text in lines.pdf():
                _private.pdf_operators(
                    renderer, self.content.apply_stroke(gc, path), self.to_canvas, text
                )
        else:
            strokes, dashes = lines.strokes(pattern is not None), [pen.dashes]
            if pattern is not None:
                phases = (offset + strokes.starts / pixels_per_point(renderer)) % sum(pattern)
                dashes = [(phase, pattern) for phase in phases]
            draw_collection(
                renderer,
                gc,
                [_private.path(*it) if it else _UNIT_SEGMENT for it in strokes.outlines],
                self.to_canvas,
                transforms=strokes.transforms,
                strokes=self.content.strokes[strokes.samples],
                widths=self.content.widths[strokes.samples],
                dashes=dashes,
                antialiased=pen.antialiased,
            )
        gc.restore()
