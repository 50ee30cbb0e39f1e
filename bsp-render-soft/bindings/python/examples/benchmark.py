"""Times matplotlib with and without `exact`, side by side, at its default figure size."""

import io
import statistics
import time
from collections.abc import Callable
from typing import Any

import bsp3d.matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

ROUNDS = 5
X, Y = np.meshgrid(*[np.linspace(-2, 2, 100)] * 2)
WAVE, SADDLE = np.sin(1.5 * X) * np.cos(Y), (X**2 - Y**2) / 4


def surfaces(ax: Any, count: int = 100) -> None:
    for heights in WAVE, SADDLE:
        ax.plot_surface(X, Y, heights, rcount=count, ccount=count, alpha=0.6)


def surfaces_at_the_default_stride(ax: Any) -> None:
    surfaces(ax, 50)


def surfaces_and_a_curve(ax: Any) -> None:
    surfaces(ax)
    t = np.linspace(-1, 1, 500)
    ax.plot(np.cos(12 * t), np.sin(12 * t), t)


def surface_with_edges(ax: Any) -> None:
    ax.plot_surface(X, Y, WAVE, cmap="viridis", edgecolor="k", linewidth=0.3)


def markers_through_a_surface(ax: Any) -> None:
    ax.plot_surface(X, Y, WAVE, rcount=100, ccount=100, alpha=0.6)
    ax.scatter(*np.random.default_rng(0).uniform(-2, 2, (3, 50_000)))


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def measure(plot: Callable[[Any], None], exact: bool, with_svg: bool) -> dict[str, float]:
    figure = Figure()
    canvas, ax = FigureCanvasAgg(figure), figure.add_subplot(projection="3d")
    plot(ax)
    if exact:
        bsp3d.matplotlib.exact(ax)
    found = {"first draw, ms": milliseconds(canvas.draw)}
    redraws = []
    for azimuth in range(-55, -30, 5):
        ax.view_init(32, azimuth)
        redraws.append(milliseconds(canvas.draw))
    found["redraw, ms"] = statistics.median(redraws)
    if with_svg:
        file = io.BytesIO()
        found["SVG, ms"] = milliseconds(lambda: figure.savefig(file, format="svg"))
        found["SVG, kB"] = file.tell() / 1000
    return found


def main() -> None:
    for plot in (
        surfaces,
        surfaces_at_the_default_stride,
        surfaces_and_a_curve,
        surface_with_edges,
        markers_through_a_surface,
    ):
        rounds = [[measure(plot, on, turn == 0) for on in (False, True)] for turn in range(ROUNDS)]
        print(f"{plot.__name__.replace('_', ' '):32}{'stock':>8}{'exact':>8}{'ratio':>8}")
        for name in rounds[0][0]:
            stock, exact = (
                statistics.median(pair[side][name] for pair in rounds if name in pair[side])
                for side in (0, 1)
            )
            print(f"  {name:30}{stock:8.0f}{exact:8.0f}{exact / stock:8.2f}")


if __name__ == "__main__":
    main()
