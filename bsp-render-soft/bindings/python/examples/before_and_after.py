"""Draws one plot without and with `exact`, into the file that is named."""

import sys

import bsp3d.matplotlib
import numpy as np
from matplotlib.figure import Figure

x, y = np.meshgrid(*[np.linspace(-2, 2, 41)] * 2)
t = np.linspace(-1.5, 1.5, 241)

figure = Figure(figsize=(10.5, 5))
axes = figure.subplots(1, 2, subplot_kw={"projection": "3d"})
for ax, title in zip(axes, ["matplotlib", "with bsp3d.matplotlib.exact(ax)"], strict=True):
    ax.plot_surface(x, y, 0.8 * np.sin(1.5 * x) * np.cos(y), color="deepskyblue", alpha=0.85)
    ax.plot_surface(x, y, 0.35 * x, color="orange", alpha=0.85)
    ax.plot(np.cos(6 * t), np.sin(6 * t), t, "o-", color="crimson", markevery=12, linewidth=2)
    ax.set(title=title, xticks=[-2, 0, 2], yticks=[-2, 0, 2], zticks=[-1, 0, 1])
bsp3d.matplotlib.exact(axes[1])
figure.savefig(sys.argv[1], dpi=100, bbox_inches="tight")
