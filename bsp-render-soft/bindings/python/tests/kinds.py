"""Each kind of artist, in its ordinary styles and with awkward data, where order cannot matter.

Each function plots within the cube from -2 to 2. Nothing in it hides something of another colour,
unless matplotlib draws the two in the right order.
"""

from functools import partial

import matplotlib
import numpy as np
from gallery import grid, wave
from matplotlib.collections import PatchCollection, PolyCollection
from matplotlib.patches import Circle, FancyArrowPatch, PathPatch, Rectangle
from matplotlib.text import TextPath
from matplotlib.transforms import Affine2D
from mpl_toolkits.mplot3d import art3d, proj3d

VERSION = matplotlib.__version_info__[:2]
KINDS = {}
# Older versions of matplotlib fail on polygons whose face colour is "none".
NO_FACE = "none" if VERSION >= (3, 11) else (0, 0, 0, 0)

T = np.linspace(-2, 2, 40)
HELIX = 1.5 * np.cos(2 * T), 1.5 * np.sin(2 * T), 0.8 * T
ZIGZAG = T[::5], 0 * T[::5], np.resize([-1.0, 1.0], 8)
LATTICE = [*(axis.ravel() for axis in grid(4, 1.5)), np.zeros(16)]
SHADES = np.linspace(0, 1, 16)
SQUARE = np.array([[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], float)


def kind(since=(3, 9), **styles):
    """Registers a plot in each of some styles, or just as it is."""

    def register(plot):
        for name, style in (styles or {"": {}}).items() if since <= VERSION else ():
            KINDS[f"{plot.__name__} {name}".strip()] = partial(plot, **style)
        return plot

    return register


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


@kind(
    plain={},
    hairline={"lw": 0.2},
    dashed={"ls": "--"},
    dotted={"ls": (0, (0.01, 2)), "lw": 5, "dash_capstyle": "round"},
    translucent={"alpha": 0.4, "lw": 4},
    aliased={"antialiased": False},
    marked={"marker": "o", "markevery": 3},
    marked_by_distance={"marker": "s", "markevery": 0.15},
    marked_by_list={"marker": "^", "markevery": [0, 5, -1], "ms": 12},
)
def curve(ax, **style):
    ax.plot(*HELIX, **style)


@kind(
    square={},
    round={"solid_capstyle": "round"},
    butt_and_mitre={"solid_capstyle": "butt", "solid_joinstyle": "miter"},
    translucent={"alpha": 0.5},
)
def thick_line(ax, **style):
    ax.plot(*ZIGZAG, lw=7, **style)


@kind(faint={"alpha": 0.3}, fine={"lw": 0.2})
def orbit(ax, **style):
    t = np.linspace(0, 150, 4000)
    r = 1.3 + 0.3 * np.sin(1.618 * t)
    ax.plot(r * np.cos(t), r * np.sin(t), np.sin(t), **style)


@kind()
def degenerate_lines(ax):
    ax.plot([], [], [])
    ax.plot([0], [0], [0])
    ax.plot([1], [1], [1], "*", ms=20)
    ax.plot([-1, -1, -1, 1], [0, 0, 0, 0], [-1, -1, 1, 1], lw=3, color="C2")
    ax.plot(T, T * 0 - 2, np.where(abs(T) < 0.5, np.nan, -2), lw=3, alpha=0.5)
    ax.plot(T, T * 0 + 2, np.ma.masked_inside(T, -1, 0) * 0 + 2)


@kind(unclipped={"clip_on": False}, clipped={})
def line_past_the_axes(ax, **style):
    ax.plot([0, 0], [0, 0], [0, 9], lw=3, **style)
    ax.plot([1, 1], [1, 1], [0, 9], lw=1, color="k")


@kind(
    **{f"shape {shape}": {"marker": shape} for shape in [".", ",", "+", "D", "$f$"]},
    hollow={"marker": "o", "mfc": "none", "ms": 12},
    halved={"marker": "o", "fillstyle": "left", "ms": 12, "mfcalt": "y"},
    rimmed={"marker": "*", "mec": "k", "mew": 2, "ms": 20, "alpha": 0.5},
    faint_face={"marker": "s", "mfc": (1, 0, 0, 0.3), "ms": 10},
)
def markers(ax, **style):
    ax.plot(*LATTICE, ls="", **style)


@kind(in_space={"rise": 0.3}, on_a_floor={"rise": 0})
def markers_on_larger_ones(ax, rise):
    x, y, z = *LATTICE[:2], rise * LATTICE[0]
    ax.plot([-2, 2], [2, 2], [-2, -2], "g")
    ax.plot(x, y, z, "o", ms=11, color="y")
    ax.plot(x, y, z, "k+", ms=7)
    ax.scatter(x[::2], y[::2], z[::2], s=8, c="r")


@kind(
    plain={},
    unshaded={"depthshade": False},
    mapped={"c": SHADES, "s": 200 * SHADES, "edgecolors": "k"},
    crosses={"marker": "x", "s": 80, "linewidths": 3 * SHADES},
    hollow={"facecolors": "none", "edgecolors": "r", "s": 150, "linestyle": "--"},
    hatched={"hatch": "////", "s": 250, "facecolor": "y", "edgecolor": "k"},
    faint={"alpha": 0.3, "s": 90},
    overlapping={"s": 1500, "edgecolors": "w", "linewidths": 2, "depthshade": False},
)
def scatter(ax, **style):
    ax.scatter(*LATTICE, **style)


@kind()
def degenerate_scatters(ax):
    ax.scatter([], [], [])
    ax.scatter(0, 0, 2, s=0)
    ax.scatter([1, 1], [1, 1], [1, 1], s=90)
    ax.scatter(T[::4], -2, np.ma.masked_greater(T[::4], 1) * 0 - 1, s=50, depthshade=False)


@kind(
    plain={},
    mapped={"cmap": "viridis"},
    translucent={"alpha": 0.4},
    edged={"edgecolor": "k", "lw": 0.5},
    thickly_edged={"edgecolor": "k", "lw": 3, "color": "w"},
    dashed={"edgecolor": "k", "lw": 1, "linestyle": ":"},
    faintly_edged={"edgecolor": "k", "alpha": 0.3},
    edges_alone={"edgecolor": "r", "facecolor": NO_FACE, "shade": False},
    own_edges={"facecolors": matplotlib.colormaps["cool"](grid(7)[0] / 4 + 0.5)},
    hatched={"hatch": "xx", "edgecolor": "k", "lw": 0},
)
def surface(ax, **style):
    x, y = grid(7)
    ax.plot_surface(x, y, wave(x, y) / 6, **style)


@kind()
def rough_surface(ax):
    x, y = grid(120)
    z = np.exp(-x * x - y * y) + 0.05 * noise(120, 120)
    ax.plot_surface(x, y, z, rcount=20, ccount=20, color="C0", shade=False)


@kind()
def surface_with_holes(ax):
    x, y = grid(15)
    ax.plot_surface(x, y, np.where(np.hypot(x, y) < 0.8, np.nan, 0.1 * x))


@kind()
def surface_seen_on_edge(ax):
    x, y = grid(5)
    ax.plot_surface(x, y, 0 * x, facecolors=np.full((5, 5), "red"), shade=False)
    ax.view_init(0, -60)


@kind(plain={}, edged={"edgecolor": "w", "cmap": "plasma"})
def trisurf(ax, **style):
    x, y = np.random.default_rng(0).uniform(-2, 2, (2, 25))
    ax.plot_trisurf(x, y, 0.2 * x, **style)


@kind(plain={}, fine={"lw": 0.3}, dashed={"ls": "--"}, translucent={"alpha": 0.3, "lw": 3})
def wireframe(ax, **style):
    ax.plot_wireframe(*grid(9), wave(*grid(9)), **style)


@kind(mapped={"array": np.arange(39), "lw": 4}, mixed={"linestyles": ["-", ":"], "lw": [1, 3]})
def line_collection(ax, **style):
    points = np.column_stack([T, 0 * T, np.sin(2 * T)])
    ax.add_collection3d(art3d.Line3DCollection(np.stack([points[:-1], points[1:]], 1), **style))


@kind()
def network(ax):
    ends = noise(60, 2, 3).clip(-2, 2)
    ax.add_collection3d(art3d.Line3DCollection(ends, colors="gray", alpha=0.4, lw=2))


@kind(
    lines={"method": "contour"},
    dashed={"method": "contour", "colors": "k"},
    filled={"method": "contourf"},
    translucent={"method": "contourf", "alpha": 0.5},
    hatched={"method": "contourf", "hatches": ["//", None, ".."], "colors": "none"},
    lines_of_triangles={"method": "tricontour"},
    filled_triangles={"method": "tricontourf"},
)
def contours(ax, method, **style):
    x, y = grid(20)
    data = (it.ravel() if method.startswith("tri") else it for it in (x, y, wave(x, y)))
    # Otherwise each band takes every pixel that it touches, which is more than anti-aliasing.
    getattr(ax, method)(*data, levels=4, offset=0, antialiased=True, **style)


@kind(
    plain={},
    edged={"edgecolor": "k", "lw": 5, "capstyle": "projecting"},
    hatched={"hatch": "//", "edgecolor": "r"},
    hatch_alone={"hatch": "o", "fill": False},
    dashed={"fill": False, "ls": "--", "edgecolor": "k"},
)
def flat_bars(ax, **style):
    ax.bar([-1.5, 0, 1.5], [1, 0, 2], zs=0, zdir="y", **style)


@kind(
    plain={"size": 1},
    edged={"size": 1, "edgecolor": "k"},
    needles={"size": 0.002, "color": "r", "edgecolor": "r", "shade": False},
)
def boxes(ax, size, **style):
    ax.bar3d([-2, 1], [-1, 0], -1, size, size, [2, 0], **style)


@kind()
def voxel(ax):
    ax.voxels(np.ones((1, 1, 1), bool), edgecolor="k")


@kind(own_color={"color": "C1"}, translucent={"color": "C1", "alpha": 0.5})
def spectrum(ax, **style):
    x = np.linspace(-2, 2, 400)
    z = np.exp(-20 * (x + 1) ** 2) + 2 * np.exp(-30000 * (x - x[300]) ** 2)
    top, base = np.column_stack([x, 0 * x, z]), np.column_stack([x, 0 * x, 0 * x])
    ax.add_collection3d(art3d.Poly3DCollection([np.r_[top, base[::-1]]], **style))


@kind(since=(3, 10), quads={"mode": "quad"}, polygon={"mode": "polygon"})
def fill_between(ax, **style):
    x = np.linspace(-2, 2, 300)
    z = np.exp(-20 * (x + 1) ** 2) + 2 * np.exp(-30000 * (x - x[200]) ** 2)
    ax.fill_between(x, 0, z, x, 0, 0, color="C2", shade=False, **style)


@kind()
def stacked_polygons(ax):
    shapes = [np.column_stack([[-2, *T, 2], [-1, *np.cos(T * rate), -1]]) for rate in (1, 2, 3)]
    style = {"facecolors": [(color, 0.7) for color in "rgb"], "edgecolors": "k"}
    ax.add_collection3d(PolyCollection(shapes, **style), zs=[-1, 0, 1], zdir="y")


@kind(
    bow_tie={"faces": [SQUARE[[0, 2, 1, 3]]]},
    without_area={"faces": [SQUARE[[0, 2, 0]], SQUARE[[1, 1, 1]]], "edgecolors": "C0"},
    sliver={"faces": [SQUARE * [2, 1, 0.001]], "color": "k"},
    too_few_colors={"faces": [SQUARE / 2 + [x, 0, 0] for x in (-1.2, 0, 1.2)], "fc": ["r", "g"]},
    thick_own_edge={"faces": [SQUARE], "fc": "r", "ec": "r", "lw": 6},
    hatched={"faces": [SQUARE], "fc": "y", "hatch": "//"},
)
def polygons(ax, faces, **style):
    ax.add_collection3d(art3d.Poly3DCollection(faces, **style))


@kind()
def patches(ax):
    art3d.pathpatch_2d_to_3d(ax.add_patch(Circle((-1, 1), 0.8, ec="k")), z=0, zdir="y")
    art3d.patch_2d_to_3d(ax.add_patch(Rectangle((1, 1), 1, 1, fc="r")), z=0, zdir="y")
    letters = Affine2D().translate(-1, -2).transform_path(TextPath((0, 0), "B8", size=2))
    art3d.pathpatch_2d_to_3d(ax.add_patch(PathPatch(letters, fc="g", lw=0)), z=0, zdir="y")


@kind()
def patch_collection(ax):
    shapes = [Circle((0, 0), 8), Rectangle((0, 0), 15, 9)]
    offsets = np.transpose(LATTICE[:2])
    placing = {"offsets": offsets, "offset_transform": ax.transData, "transform": Affine2D()}
    ax.add_collection3d(PatchCollection(shapes, fc="C3", ec="k", **placing), zs=LATTICE[2])


@kind()
def quiver(ax):
    ax.quiver(*LATTICE, 0.3, 0.2, 1)


@kind()
def stems(ax):
    ax.stem(T[::8], T[::8] * 0, T[::8] * 0 + 1, basefmt="C0-")


@kind()
def error_bars(ax):
    ax.errorbar(T[::8], T[::8] * 0, T[::8] * 0, zerr=0.8, capsize=4, fmt="o-")


class Arrow(FancyArrowPatch):
    """As qutip and many others have it."""

    def __init__(self, start, end, **style):
        super().__init__((0, 0), (0, 0), **{"mutation_scale": 25, **style})
        self.ends = np.column_stack([start, end])

    def do_3d_projection(self):
        x, y, z = proj3d.proj_transform(*self.ends, self.axes.M)
        self.set_positions((x[0], y[0]), (x[1], y[1]))
        return z.min()


@kind(
    filled={},
    headed={"arrowstyle": "-|>", "lw": 3},
    curved={"arrowstyle": "<->", "connectionstyle": "arc3,rad=0.5", "alpha": 0.5, "lw": 3},
)
def arrow(ax, **style):
    ax.add_artist(Arrow((-1, -1, -1), (1, 1, 1), **style))


@kind()
def overlays(ax):
    ax.text(0, 0, 0, "a label")
    ax.text2D(0.1, 0.8, "a note", transform=ax.transAxes)
    ax.plot([-1, 1], [0, 0], [-2, -2], label="a line")
    ax.legend(loc="lower left")


@kind(since=(3, 10))
def clipped_to_limits(ax):
    ax.plot(2 * T, np.sin(T), T, "o-", axlim_clip=True)
