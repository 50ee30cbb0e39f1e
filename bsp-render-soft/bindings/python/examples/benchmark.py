"""Times matplotlib with and without `exact`, side by side, at its default figure size.

The arguments may name some of the plots.
"""

import io
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import bsp3d.matplotlib
import numpy as np
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Line3DCollection, Poly3DCollection
from mpl_toolkits.mplot3d.axes3d import get_test_data

ROUNDS = 3
X, Y = np.meshgrid(*[np.linspace(-2, 2, 100)] * 2)
WAVE, SADDLE = np.sin(1.5 * X) * np.cos(Y), (X**2 - Y**2) / 4


def surfaces(ax: Any, count: int = 100) -> None:
    for heights in WAVE, SADDLE:
        ax.plot_surface(X, Y, heights, rcount=count, ccount=count, alpha=0.6)


def surfaces_at_the_default_stride(ax: Any) -> None:
    surfaces(ax, 50)


def rough_surface(ax: Any) -> None:
    x, y = np.meshgrid(*[np.linspace(-2, 2, 300)] * 2)
    noise = np.random.default_rng(0).normal(size=x.shape)
    ax.plot_surface(x, y, np.exp(-x * x - y * y) + 0.03 * noise, cmap="viridis")


def surface_with_edges(ax: Any) -> None:
    ax.plot_surface(X, Y, WAVE, cmap="viridis", edgecolor="k", linewidth=0.3)


def markers_through_a_surface(ax: Any) -> None:
    ax.plot_surface(X, Y, WAVE, rcount=100, ccount=100, alpha=0.6)
    ax.scatter(*np.random.default_rng(0).uniform(-2, 2, (3, 50_000)))


def surfaces_with_a_marker_and_a_dash(ax: Any) -> None:
    surfaces(ax)
    ax.plot([-2, 2], [0, 0], [-1, 1], "--o")


def network(ax: Any) -> None:
    random = np.random.default_rng(0)
    nodes = random.normal(size=(5000, 3))
    edges = nodes[random.integers(0, len(nodes), (20_000, 2))]
    ax.add_collection3d(Line3DCollection(edges, colors="gray", linewidth=0.5, alpha=0.5))
    ax.scatter(*nodes.T, c=nodes[:, 2], s=25, edgecolors="w")


def edges_and_contours(ax: Any) -> None:
    x, y, z = get_test_data(0.05)
    ax.plot_surface(x, y, z, cmap="viridis", alpha=0.8, edgecolor="k", linewidth=0.3)
    ax.contour(x, y, z, 10, colors="k")
    ax.contourf(x, y, z, 20, offset=-100)


def waterfall(ax: Any) -> None:
    x, random = np.linspace(0, 10, 1000), np.random.default_rng(0)
    for row, color in enumerate(colormaps["viridis"](np.arange(40) / 40)):
        z = np.exp(-3 * (x - 2 - 0.15 * row) ** 2) + 0.03 * abs(random.normal(size=1000))
        style = {"facecolors": color, "alpha": 0.7, "edgecolor": "k", "linewidth": 0.5}
        ax.fill_between(x, row, z, x, row, 0, mode="polygon", **style)


def two_clouds(ax: Any) -> None:
    points = np.random.default_rng(0).normal(size=(50_000, 3))
    for cloud in points, points[:20_000] + 1:
        ax.plot(*cloud.T, ".", markersize=2)


def lorenz_curve(ax: Any) -> None:
    points, (x, y, z) = [], (0.0, 1.0, 1.05)
    for _ in range(200_000):
        x, y, z = x + (y - x) / 20, y + (28 * x - y - x * z) / 200, z + (x * y - 2.667 * z) / 200
        points.append((x, y, z))
    ax.plot(*np.transpose(points), linewidth=0.5)


def lorenz_curve_and_a_plane(ax: Any) -> None:
    lorenz_curve(ax)
    ax.plot_surface(10 * X[::11, ::11], 12 * Y[::11, ::11], np.full((10, 10), 27), alpha=0.5)


def edged_isosurface(ax: Any) -> None:
    """A gyroid of 100,000 triangles: a quad for each edge of a grid that it crosses."""
    x, y, z = np.meshgrid(*[np.linspace(-6, 6, 74)] * 3, indexing="ij")
    field = np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)
    slope = np.stack(np.gradient(field), axis=-1)
    steps = slope * (field / (slope**2).sum(axis=-1).clip(1e-9))[..., None]
    nearest = np.moveaxis(np.indices(field.shape), 0, -1) - steps
    solid, quads = field[:-1, :-1, :-1] + field[1:, 1:, 1:] > 0, []
    for along, first, second in np.eye(3, dtype=int)[[[0, 1, 2], [1, 2, 0], [2, 0, 1]]]:
        cells = np.argwhere(np.diff(solid, axis=along.argmax())) + along
        corners = cells[:, None] + [0 * first, first, first + second, second]
        quads.append(nearest[tuple(corners.transpose(2, 0, 1))])
    triangles = np.concatenate(quads)[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, 3)
    ax.add_collection3d(Poly3DCollection(triangles, edgecolor="k", linewidth=0.2))


PLOTS = [
    surfaces,
    surfaces_at_the_default_stride,
    surfaces_with_a_marker_and_a_dash,
    rough_surface,
    surface_with_edges,
    markers_through_a_surface,
    network,
    edges_and_contours,
    waterfall,
    two_clouds,
    lorenz_curve,
    lorenz_curve_and_a_plane,
    edged_isosurface,
]


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def measure(plot: Callable[[Any], None], exact: bool) -> dict[str, float]:
    figure = Figure()
    canvas, ax = FigureCanvasAgg(figure), figure.add_subplot(projection="3d")
    plot(ax)
    if exact:
        bsp3d.matplotlib.exact(ax)
    found = {"first draw, ms": milliseconds(canvas.draw)}
    redraws = []
    for azimuth in -55, -50, -45:
        ax.view_init(32, azimuth)
        redraws.append(milliseconds(canvas.draw))
    found["redraw, ms"] = statistics.median(redraws)
    for format in "SVG", "PDF":
        file = io.BytesIO()
        found[f"{format}, ms"] = milliseconds(partial(figure.savefig, file, format=format))
        found[f"{format}, kB"] = file.tell() / 1000
    return found


def main() -> None:
    for plot in PLOTS:
        if sys.argv[1:] and plot.__name__ not in sys.argv[1:]:
            continue
        rounds = [[measure(plot, on) for on in (False, True)] for _ in range(ROUNDS)]
        print(f"{plot.__name__.replace('_', ' '):36}{'stock':>8}{'exact':>8}{'ratio':>8}")
        for name in rounds[0][0]:
            stock, exact = (
                statistics.median(pair[side][name] for pair in rounds) for side in (0, 1)
            )
            print(f"  {name:34}{stock:8.0f}{exact:8.0f}{exact / stock:8.2f}")


if __name__ == "__main__":
    main()
