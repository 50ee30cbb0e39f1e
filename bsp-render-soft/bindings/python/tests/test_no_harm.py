"""Where order cannot matter, a plot has the same ink with `exact` as without."""

import bsp3d.matplotlib
import numpy as np
import pytest
from kinds import KINDS
from matplotlib.backend_bases import MouseEvent
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Patch3D, Poly3DCollection
from pages import DPI, FORMATS, neighborhoods, pixels

# A share of full ink, in one channel.
ROUNDING = 0.03
# matplotlib's seams are lighter than their faces by up to this share.
SEAMS = 0.25


def plotted(plot, exact, alone=False):
    ax = Figure(figsize=(3, 3), dpi=DPI).add_axes((0.1, 0.1, 0.8, 0.8), projection="3d")
    plot(ax)
    if not alone:
        # Faces that cross, out of the way, so that the plot goes through the tree and the figure.
        corners = np.array([[0, 0, 0], [1, 1, 0], [1, 1, 1], [1, 0, 0], [0, 1, 0], [0, 1, 1]])
        faces = (corners / 9 + [-2, -2, 3.2]).reshape(2, 3, 3)
        ax.add_collection3d(Poly3DCollection(faces, facecolors="gray"))
    ax.set(xlim=(-2, 2), ylim=(-2, 2), zlim=(-2, 2))
    ax.set_axis_off()
    if exact:
        bsp3d.matplotlib.exact(ax)
    return ax.figure


def harm(ours, plain):
    """How many spots of 3 by 3 pixels have ink, or lack it, unlike any pixel in or beside them in
    the other picture."""

    def strays(image, other, lighter):
        ink, around = 1 - neighborhoods(image).mean(axis=0) / 255, 1 - neighborhoods(other) / 255
        least, most = (pick(neighborhoods(pick(around, 0)), 0) for pick in (np.min, np.max))
        return ((ink > most + ROUNDING) | (ink < least * (1 - lighter) - ROUNDING)).any(-1).sum()

    return int(strays(ours, plain, 0) + strays(plain, ours, SEAMS))


@pytest.mark.parametrize("name", KINDS)
def test_no_ink_is_lost_or_gained(name):
    ours, plain = (plotted(KINDS[name], exact) for exact in (True, False))
    artists = plain.axes[0].get_children()
    has_faces = sum(isinstance(it, Poly3DCollection | Patch3D) for it in artists) > 1
    for format in FORMATS:
        images = pixels(ours, format), pixels(plain, format)
        assert harm(*images) == 0, format
        # matplotlib strokes a shared edge twice, which can double the ink of a thin line.
        less, more = sorted((255 - image).sum() for image in images)
        assert more < (2 if has_faces else 1.15) * less, format


@pytest.mark.parametrize("name", KINDS)
def test_a_plot_on_its_own_is_unharmed_and_its_artists_are_unchanged(name):
    ours, plain = (plotted(KINDS[name], exact, alone=True) for exact in (True, False))
    expected = pixels(plain)
    assert harm(pixels(ours), expected) == 0
    assert hits(ours) == hits(plain)
    bsp3d.matplotlib.restore(ours)
    assert (pixels(ours) == expected).all()


def hits(figure):
    """What each artist says of some clicks."""
    clicks = [MouseEvent("button_press_event", figure.canvas, x, x) for x in range(90, 220, 20)]
    artists = [*figure.axes[0].collections, *figure.axes[0].lines, *figure.axes[0].patches]
    return [str(artist.contains(click)) for artist in artists for click in clicks]


@pytest.mark.parametrize(
    "change", [{"dots": 15}, {"hairline": 0}, {"cap": "butt"}, {"alpha": 0.4}, {"shift": 0.15}]
)
def test_the_comparison_sees_small_changes(change):
    def image(dots=16, hairline=0.2, cap="projecting", alpha=0.5, shift=0):
        def plot(ax):
            ax.plot(np.linspace(-2, 2, 16)[:dots], np.zeros(dots), 2, ".", ms=2)
            ax.plot([-1, 1], [0, 0], 1 + shift, "k", lw=hairline)
            ax.plot([-1, 1], [0, 0], -1, "k", lw=6, solid_capstyle=cap, alpha=alpha)

        return pixels(plotted(plot, exact=False))

    assert harm(image(**change), image()) > 0
