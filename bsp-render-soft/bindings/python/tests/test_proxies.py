"""What cannot be cut still has a place in the order."""

import warnings

import numpy as np
import pytest
from bsp3d.matplotlib import UnknownArtistWarning, exact
from kinds import SQUARE, Arrow
from matplotlib import patheffects
from matplotlib.artist import Artist
from matplotlib.collections import PatchCollection
from matplotlib.patches import Circle
from matplotlib.transforms import Affine2D
from mpl_toolkits.mplot3d import proj3d
from mpl_toolkits.mplot3d.art3d import Poly3DCollection
from pages import FORMATS, new_axes, pixels
from test_no_harm import harm


def facing_axes(with_exact=True):
    """Seen along y, so that x runs rightwards."""
    ax = new_axes(with_exact, proj_type="ortho")
    ax.figure.set_size_inches(2.5, 2.5)
    ax.view_init(0, -90)
    ax.set_axis_off()
    return ax


def redness(plot, wall=None, format="png", **options):
    """The red ink in each half, with a blue wall of some depth and opacity over the left one."""
    ax = facing_axes()
    exact(ax, **options)
    plot(ax)
    depth, alpha = wall or (1.9, 1)
    corners = SQUARE * [1, 1, 2] + [-1, depth, 0]
    ax.add_collection3d(Poly3DCollection([corners], facecolors="blue", alpha=alpha))
    ax.set(xlim=(-2, 2), ylim=(-2, 2), zlim=(-2, 2))
    image = pixels(ax.figure, format)
    middle = round(ax.transData.transform(proj3d.proj_transform(0, 0, 0, ax.M)[:2])[0])
    red = (image[..., 0] - image[..., 1]).clip(0) / 255
    return np.array([red[:, : middle - 1].sum(), red[:, middle + 1 :].sum()])


def assert_goes_by_depth(plot, format, **options):
    """Something red at a depth of 0 is on a wall behind it, and under one in front of it."""
    whole = redness(plot, None, format, **options)
    assert whole.min() > 20
    for alpha in 1, 0.5:
        found = redness(plot, (-1, alpha), format, **options)
        assert found == pytest.approx(whole * [1 - alpha, 1], abs=0.04 * whole.min())


def red_square(ax, **style):
    return ax.add_collection3d(Poly3DCollection([SQUARE], **{"facecolors": "red", **style}))


def hatched(ax):
    red_square(ax, facecolors=(0, 0, 0, 0), edgecolors="red", linewidths=0, hatch="////")


def flat_shapes(ax):
    placing = {"offsets": [(-1, 0), (1, 0)], "offset_transform": ax.transData}
    shapes = PatchCollection([Circle((0, 0), 6)], color="red", transform=Affine2D(), **placing)
    ax.add_collection3d(shapes, zs=[0, 0])


def arrow(ax):
    ax.add_artist(Arrow((-1.5, 0, 0), (1.5, 0, 0), color="red"))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("plot", [hatched, flat_shapes, arrow])
def test_hatches_patch_collections_and_arrows_are_ordered_with_no_warning(plot, format):
    assert_goes_by_depth(plot, format)


@pytest.mark.parametrize("format", FORMATS)
def test_an_arrow_passes_through_a_wall(format):
    def slanted(ax):
        ax.add_artist(Arrow((-2, -2, 0), (0.5, 3, 0), color="red", arrowstyle="-", lw=5))

    shown, whole = (redness(slanted, wall, format, lift=0) for wall in [(0, 1), (3.5, 1)])
    assert shown[0] == pytest.approx(0.5 * whole[0], rel=0.1)


class Sticker(Artist):
    """Neither a collection nor a patch."""

    def do_3d_projection(self):
        *self.center, depth = proj3d.proj_transform(0, 0, 0, self.axes.M)
        return depth

    def draw(self, renderer):
        self.do_3d_projection()
        Circle(self.center, 0.02, color="red", transform=self.axes.transData).draw(renderer)


class Subclass(Poly3DCollection):
    def draw(self, renderer):
        super().draw(renderer)


def red_line(ax, **style):
    ax.plot([-1, 0, 1], [0, 0, 0], [0, 0.5, 0], color="red", lw=4, **style)


UNCUT = {
    "Sticker, because of its kind": lambda ax: ax.add_artist(Sticker()),
    "own draw method": lambda ax: ax.add_collection3d(Subclass([SQUARE], facecolors="red")),
    "path effects": lambda ax: red_line(ax, path_effects=[patheffects.withStroke(linewidth=8)]),
    "sketch": lambda ax: red_line(ax, sketch_params=2),
    "gap colour": lambda ax: red_line(ax, ls="--", gapcolor="red"),
    "draw style": lambda ax: red_line(ax, drawstyle="steps"),
    "transform": lambda ax: red_square(ax).set_transform(ax.transData + Affine2D().translate(0, 9)),
    "clip path": lambda ax: red_square(ax).set_clip_path(
        Circle((0.5, 0.5), 0.1, transform=ax.transAxes)
    ),
}


@pytest.mark.filterwarnings("ignore::bsp3d.matplotlib.UnknownArtistWarning")
@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("cause", UNCUT)
def test_any_other_artist_goes_by_its_depth(cause, format):
    assert_goes_by_depth(UNCUT[cause], format)


@pytest.mark.parametrize("cause", UNCUT)
def test_it_keeps_its_look_and_one_warning_names_the_cause_and_the_callers_line(cause):
    figures = [facing_axes(with_exact).figure for with_exact in (True, False)]
    for figure in figures:
        UNCUT[cause](ax := figure.axes[0])
        ax.plot([-2, 2], [0, 0], [-2, -2])
        ax.set(xlim=(-2, 2), ylim=(-2, 2), zlim=(-2, 2))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figures[0].draw_without_rendering()
        assert harm(*map(pixels, figures)) == 0
    (warning,) = caught
    assert warning.category is UnknownArtistWarning and cause in str(warning.message)
    assert warning.filename == __file__


@pytest.mark.parametrize("format", FORMATS)
def test_text_is_on_top_unless_surfaces_may_hide_labels(format):
    def labels(ax):
        for x in -1, 1:
            ax.text(x, 0, 0, "HH", color="red", ha="center", size=14)

    whole = redness(labels, None, format)
    assert redness(labels, (-1, 1), format) == pytest.approx(whole)
    assert_goes_by_depth(labels, format, hide_labels=True)
