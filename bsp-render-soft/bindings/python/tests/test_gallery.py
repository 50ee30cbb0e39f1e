"""Whole plots, against a per-pixel depth sort and against plain matplotlib."""

from unittest import mock

import gallery
import numpy as np
import oracle
import pytest
from bsp3d.matplotlib import _markers
from pages import FORMATS, difference, local_range, neighborhoods, new_axes, pixels

# Beside an outline, a wide mark goes by its centre and the oracle by each pixel.
MOST_WRONG = 0.015


def drawn(plot, exact, with_axis):
    ax = new_axes(exact)
    if not with_axis:
        ax.set_axis_off()
    plot(ax)
    return ax


@pytest.mark.parametrize("plot", gallery.WRONG_IN_MATPLOTLIB)
def test_a_plot_matches_the_depth_sort_where_plain_matplotlib_does_not(plot):
    with oracle.listening() as heard:
        stock = drawn(plot, exact=False, with_axis=False)
    stock_image = pixels(stock.figure)
    expected, unsure = oracle.Layers(stock, heard).picture()
    judged = ~unsure & (local_range(expected) <= 16)
    inked = (judged & (expected < 255).any(axis=-1)).sum()
    assert inked > 10_000

    def wrong(image):
        return (judged & (difference(image, expected) > 24)).sum() / inked

    assert wrong(stock_image) > 3 * MOST_WRONG
    figure = drawn(plot, exact=True, with_axis=False).figure
    for format in FORMATS:
        assert wrong(pixels(figure, format)) < MOST_WRONG, format


@pytest.mark.parametrize("plot", gallery.RIGHT_IN_MATPLOTLIB)
def test_a_plot_that_was_right_looks_the_same(plot):
    stock, exact = (drawn(plot, exact, with_axis=True).figure for exact in (False, True))
    for format in FORMATS:
        changes = difference(pixels(stock, format), pixels(exact, format))
        assert changes.mean() < 0.7, format
        assert (changes > 64).sum() < 200, format


@pytest.mark.parametrize("alphas", [[0.5], [1.0], [0.5, 0.52]])
@pytest.mark.parametrize("format", FORMATS)
def test_faces_meet_without_seams(format, alphas):
    def roughness(exact):
        ax = new_axes(exact)
        x, y = gallery.grid(21)
        surface = ax.plot_surface(x, y, 0.1 * x * y)
        shades = np.linspace(0.2, 0.4, 400)
        surface.set_facecolor(np.column_stack([shades, shades, shades, np.resize(alphas, 400)]))
        # A marker makes Agg draw paths, as the other back ends do.
        ax.scatter([2], [2], [2])
        ax.set_axis_off()
        ax.view_init(80, -70)
        return local_range(pixels(ax.figure, format))[170:330, 170:330].max()

    assert roughness(exact=True) <= 8 < roughness(exact=False)


@pytest.mark.parametrize("format", FORMATS)
def test_curves_and_markers_sampled_from_a_surface_show_on_it(format):
    def red(with_surface, drop=0.0):
        ax = new_axes(exact=True)
        if with_surface:
            ax.plot_surface(*gallery.grid(17), gallery.wave(*gallery.grid(17)), color="grey")
        turn = np.linspace(0, 2 * np.pi, 300)
        x, y = np.random.default_rng(0).uniform(-1.8, 1.8, (2, 60))
        ax.scatter(x, y, gallery.wave(x, y) - drop, color="red", s=9, depthshade=False)
        x, y = 1.5 * np.cos(turn), 1.5 * np.sin(turn)
        ax.plot(x, y, gallery.wave(x, y) - drop, color="red")
        ax.set(xlim=(-2, 2), ylim=(-2, 2), zlim=(-2, 2))
        ax.view_init(65, -60)
        image = pixels(ax.figure, format)
        return (image[..., 0] - image[..., 1]).clip(0).sum() / 255

    assert red(with_surface=True) == pytest.approx(red(with_surface=False), rel=0.01)
    assert red(with_surface=True, drop=0.2) < 0.02 * red(with_surface=False)


@pytest.mark.parametrize("format", FORMATS)
def test_clouds_that_mingle_match_one_sorted_scatter_and_take_few_calls(format):
    clouds = np.random.default_rng(0).uniform(-1, 1, (3, 3, 300))
    style = {"s": 100, "depthshade": False, "linewidths": 0}

    def apart(ax):
        for cloud, color in zip(clouds, "rgb", strict=True):
            ax.scatter(*cloud, c=color, **style)

    def as_one(ax):
        ax.scatter(*np.hstack(clouds), c=list(np.repeat(list("rgb"), 300)), **style)

    expected = pixels(drawn(as_one, exact=False, with_axis=False).figure, format)

    def wrong(exact):
        image = pixels(drawn(apart, exact, with_axis=False).figure, format)
        return ((local_range(expected) == 0) & (difference(image, expected) > 128)).sum()

    with mock.patch.object(_markers, "_alike", wraps=_markers._alike) as call:
        assert wrong(exact=True) == 0
    assert wrong(exact=False) > 1000
    # In order of depth, the colour changes about 600 times.
    assert 3 < call.call_count < 100


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("stride", [1, 2])
def test_the_edges_of_bent_faces_join_up_along_a_silhouette(stride, format):
    def plot(ax):
        x, y = gallery.grid(4 * stride + 3)
        style = {"color": "red", "edgecolor": "k", "linewidth": 3, "shade": False}
        ax.plot_surface(x, y, np.sin(1.5 * x) * np.cos(y), rstride=stride, cstride=stride, **style)
        ax.set_facecolor("blue")

    ax = drawn(plot, exact=True, with_axis=False)
    for azimuth in -60, 20, 130:
        ax.view_init(15, azimuth)
        red, _, blue = np.moveaxis(neighborhoods(pixels(ax.figure, format)).max(axis=0), -1, 0)
        assert (red > 128).sum() > 10_000
        # Wherever a face ends against the background, there is a line between them.
        assert not ((red > 128) & (blue > 128))[5:-5, 5:-5].any(), azimuth
