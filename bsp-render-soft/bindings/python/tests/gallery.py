"""Plots like those of matplotlib's gallery. Each function draws one on an axes."""

import numpy as np
from matplotlib.patches import Circle, PathPatch
from matplotlib.text import TextPath
from matplotlib.transforms import Affine2D
from mpl_toolkits.mplot3d import art3d


def grid(count, half=2.0):
    return np.meshgrid(*[np.linspace(-half, half, count)] * 2)


def wave(x, y):
    return np.sin(1.5 * x) * np.cos(y)


def crossing_surfaces(ax):
    x, y = grid(25)
    ax.plot_surface(x, y, wave(x, y), color="tab:blue", alpha=0.7)
    ax.plot_surface(x, y, (x**2 - y**2) / 4, color="tab:orange", alpha=0.7)


def fine_surface_and_plane(ax):
    x, y = grid(161)
    ax.plot_surface(x, y, wave(x, y), cmap="viridis", rcount=40, ccount=40)
    ax.plot_surface(*grid(2), np.full((2, 2), 0.2), color="red", alpha=0.5)


def helix_round_a_cylinder(ax):
    angle, z = np.meshgrid(np.linspace(0, 2 * np.pi, 41), [-1, 1])
    ax.plot_surface(np.cos(angle), np.sin(angle), z, color="wheat")
    t = np.linspace(-1, 1, 200)
    ax.plot(1.4 * np.cos(12 * t), 1.4 * np.sin(12 * t), t, color="navy", linewidth=5)


def scatter_about_a_plane(ax):
    x, y, z = np.random.default_rng(1).uniform(-2, 2, (3, 150))
    ax.scatter(x, y, z, c=z, cmap="plasma", s=120, depthshade=False)
    x, y = grid(5)
    ax.plot_surface(x, y, 0.3 * x, color="green", alpha=0.6)


def bars(ax):
    for row, color in enumerate(["tab:red", "tab:green", "tab:blue", "gold"]):
        for x, y in [(row, 0), (3 - row, 1), ((row + 2) % 4, 2)]:
            ax.bar3d([x], [y], [0], 0.7, 0.7, [1 + (x + 2 * y) % 3], color=color)
    ax.bar3d([-0.5], [0.2], [0.4], 5, 0.3, 0.3, color="purple")


def voxels_and_a_sheet(ax):
    x, y, z = np.indices((5, 5, 5))
    ax.voxels((x + y + z) % 4 == 0, facecolors="tab:cyan", edgecolor="k", linewidth=0.5)
    x, y = grid(2, 3)
    ax.plot_surface(x + 2.5, y + 2.5, 2.4 + 0.3 * x, color="magenta", alpha=0.6)


def linked_rings(ax):
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, 41), np.linspace(0, 2 * np.pi, 17))
    x, y, z = (2 + 0.5 * np.cos(v)) * np.cos(u), (2 + 0.5 * np.cos(v)) * np.sin(u), 0.5 * np.sin(v)
    ax.plot_surface(x - 1, y, z, color="gold")
    ax.plot_surface(x + 1, z, y, color="crimson")


def trisurf_in_a_wireframe(ax):
    x, y = np.random.default_rng(2).uniform(-2, 2, (2, 150))
    ax.plot_trisurf(x, y, 0.6 * x + 0.1 * y**2, color="lightgreen")
    x, y = grid(7)
    ax.plot_wireframe(x, y, -0.6 * x + 0.1 * y, color="darkred", linewidth=4)


def arrows_through_a_ball(ax):
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, 31), np.linspace(0, np.pi, 17))
    ax.plot_surface(np.cos(u) * np.sin(v), np.sin(u) * np.sin(v), np.cos(v), color="skyblue")
    x, y = grid(4, 0.9)
    ax.quiver(x, y, -1.3, 0, 0, 2.6, color="black", linewidth=4, arrow_length_ratio=0.1)


def contours_through_a_wall(ax):
    x, y = grid(40)
    ax.contourf(x, y, np.hypot(x, y), levels=[0.5, 1, 1.5, 1.9], cmap="autumn")
    ax.contour(x, y, np.hypot(x, y), levels=[0.3, 1.2], colors="blue", linewidths=4)
    x, z = grid(2)
    ax.plot_surface(x, 0.2 * x, z / 2 + 1, color="teal", alpha=0.7)


def curtains(ax):
    t = np.linspace(-2, 2, 30)
    for sign, color in [(1, "tab:red"), (-1, "tab:blue")]:
        ends = t, sign * np.sin(t), 0 * t, t, sign * np.sin(t), 1.5 + 0.3 * np.cos(2 * t + sign)
        if "fill_between" in vars(type(ax)):
            ax.fill_between(*ends, facecolors=color, alpha=0.7, shade=False)
        else:
            low, high = np.transpose(ends[:3]), np.transpose(ends[3:])
            quads = np.stack([low[:-1], low[1:], high[1:], high[:-1]], axis=1)
            ax.add_collection3d(art3d.Poly3DCollection(quads, facecolors=color, alpha=0.7))
    ax.set(xlim=(-2, 2), ylim=(-1, 1), zlim=(0, 2))


def patches_that_cross(ax):
    for zdir, color in zip("xy", ["tab:red", "tab:green"], strict=True):
        art3d.pathpatch_2d_to_3d(ax.add_patch(Circle((0, 0), 1, facecolor=color)), z=0, zdir=zdir)
    letters = Affine2D().translate(-1, -0.6).transform_path(TextPath((0, 0), "B8", size=1.6))
    patch = ax.add_patch(PathPatch(letters, facecolor="navy", linewidth=0))
    art3d.pathpatch_2d_to_3d(patch, z=0.1)
    ax.set(xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1))


def holes_on_odd_axes(ax):
    x, y = grid(21)
    z = np.where(np.hypot(x - 0.5, y) < 0.7, np.nan, wave(x, y))
    ax.plot_surface(2010 + 5 * x, 1e-4 * y, 1e7 * z, color="tab:purple")
    ax.plot_surface(2010 + 5 * x, 1e-4 * y, 3e6 * y, color="yellow", alpha=0.6)
    ax.invert_xaxis()
    ax.set_proj_type("ortho")


def planks_in_a_cycle(ax):
    plank, planks = np.array([[-3, 1, -0.75], [3, 1, 0.75], [3, 2, 0.75], [-3, 2, -0.75]]), []
    for _ in range(4):
        planks.append(plank := plank[:, [1, 0, 2]] * [-1, 1, 1])
    colors = [(1, 0, 0, 1), (0, 0.6, 0, 0.8), (0, 0, 1, 0.6), (1, 0.7, 0, 0.9)]
    ax.add_collection3d(art3d.Poly3DCollection(planks, facecolors=colors))
    ax.set(xlim=(-3, 3), ylim=(-3, 3), zlim=(-3, 3))
    ax.view_init(65, -50)


def waterfall(ax):
    x = np.linspace(-2, 2, 30)
    for y, color, half in [(0, "tab:red", 1.2), (-0.2, "tab:blue", 1), (0.2, "gold", 2)]:
        top = np.column_stack([x * half / 2, 0 * x + y, 1 + 0.3 * np.cos(2 * x)])
        face = np.vstack([top, top[[-1, 0]] * [1, 1, 0]])
        ax.add_collection3d(art3d.Poly3DCollection([face], facecolors=color, alpha=0.8))
    ax.plot(x, 0 * x - 0.8, 0.9 + 0.1 * x, color="navy", linewidth=5)
    ax.scatter([0, -1, 0.5], [0.15, -1, 0.8], [0.3, 1, 0.5], color="k", s=200, depthshade=False)
    ax.set(xlim=(-2, 2), ylim=(-1, 1), zlim=(0, 1.5))


WRONG_IN_MATPLOTLIB = [
    waterfall,
    crossing_surfaces,
    fine_surface_and_plane,
    helix_round_a_cylinder,
    scatter_about_a_plane,
    bars,
    voxels_and_a_sheet,
    linked_rings,
    trisurf_in_a_wireframe,
    arrows_through_a_ball,
    contours_through_a_wall,
    curtains,
    patches_that_cross,
    holes_on_odd_axes,
    planks_in_a_cycle,
]


def surface_with_a_color_bar(ax):
    x, y = grid(30)
    surface = ax.plot_surface(x, y, wave(x, y) / 3, cmap="coolwarm", antialiased=False)
    ax.figure.colorbar(surface, ax=ax, shrink=0.5)
    ax.set(zlim=(-1, 1), xlabel="x", title="A surface")


def styled_lines(ax):
    t = np.linspace(0, 1, 40)
    ax.plot(t, 0 * t, np.sin(6 * t), "--", linewidth=3, label="dashed")
    ax.plot(t, 0 * t + 0.5, t, "s:", markevery=5, markerfacecolor="none", label="hollow")
    ax.plot(t[::8], t[::8] * 0 + 1, t[::8], "o-", fillstyle="left", markersize=12, alpha=0.6)
    ax.text(0.5, 0.5, -1, "a label")
    ax.legend()


def shaded_scatters(ax):
    x, y, z = np.random.default_rng(3).uniform(0, 1, (3, 40))
    ax.scatter(x, y, z, marker="^", s=300 * x, c=y, edgecolors="k")
    ax.scatter(x + 2, y, np.ma.masked_greater(z, 0.8), marker="x", s=60)


def lone_wireframe(ax):
    x, y = grid(15)
    ax.plot_wireframe(x, y, wave(x, y))


def edged_surface(ax):
    x, y = grid(9)
    ax.plot_surface(x, y, wave(x, y) / 4, edgecolor="royalblue", linewidth=1, color="white")
    ax.set_zlim(-1, 1)


def dashed_contours(ax):
    x, y = grid(40)
    ax.contour(x, y, wave(x, y), colors="k")


def stems_and_error_bars(ax):
    t = np.linspace(0, 3, 10)
    ax.stem(np.cos(t), np.sin(t), t)
    ax.errorbar(t - 1.5, 0 * t - 1, 0 * t, zerr=0.3, color="green")


def flat_bars(ax):
    for y, color in enumerate("rgb"):
        ax.bar(np.arange(6), 1 + np.arange(6) * (y + 2) % 4, zs=y, zdir="y", color=color, alpha=0.8)


RIGHT_IN_MATPLOTLIB = [
    surface_with_a_color_bar,
    styled_lines,
    shaded_scatters,
    lone_wireframe,
    edged_surface,
    dashed_contours,
    stems_and_error_bars,
    flat_bars,
]
