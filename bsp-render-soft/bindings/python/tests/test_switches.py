"""Turning exact order on and off."""

import pickle

import gallery
import numpy as np
import pytest
from bsp3d.matplotlib import disable, enable, exact, leave_out, put_back, restore
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d import Axes3D
from pages import new_axes, pixels


def planks(figure, place=111, **options):
    ax = figure.add_subplot(place, **(options or {"projection": "3d"}))
    gallery.planks_in_a_cycle(ax)
    ax.set_axis_off()
    return ax


def pair():
    figure = Figure(figsize=(3, 1.5))
    return figure, [planks(figure, place) for place in (121, 122)]


PLAIN = pixels(pair()[0])


def changed(figure):
    """Whether each half differs from the plain picture."""
    return [bool(half.any()) for half in np.hsplit(pixels(figure) != PLAIN, 2)]


@pytest.mark.parametrize(
    "target",
    [
        lambda figure, axes: figure,
        lambda figure, axes: axes,
        lambda figure, axes: np.array([axes]),
        lambda figure, axes: dict(enumerate(axes)),
    ],
)
def test_several_axes_are_made_exact_and_restored(target):
    figure, axes = pair()
    exact(target(figure, axes))
    assert changed(figure) == [True, True]
    restore(target(figure, axes))
    assert changed(figure) == [False, False]
    assert not any("draw" in vars(owner) for owner in (figure, *axes))


def test_a_figure_stands_for_its_later_axes_too():
    exact(figure := Figure(figsize=(3, 1.5)))
    planks(figure, 121)
    leave_out(right := planks(figure, 122))
    assert changed(figure) == changed(pickle.loads(pickle.dumps(figure))) == [True, False]
    put_back(right)
    assert changed(figure) == [True, True]


def test_enable_reaches_every_axes_until_it_is_undone():
    (figure, axes), draw = pair(), Axes3D.draw
    with enable():
        with enable(lift=0):
            assert changed(figure) == [True, True]
        assert changed(figure) == [True, True]
        assert b"bsp3d" not in pickle.dumps(figure).replace(b"_bsp3d_state", b"")
    assert changed(figure) == [False, False]
    try:
        enable()
        enable()
        exact(axes[0])
        assert changed(figure) == [True, True]
    finally:
        disable()
    assert changed(figure) == [True, False] and Axes3D.draw is draw


def test_enable_reaches_the_axes_of_another_library():
    class Theirs(Axes3D):
        def draw(self, renderer):
            super().draw(renderer)

    figure = Figure(figsize=(3, 1.5))
    planks(figure, 121, axes_class=Theirs)
    planks(figure, 122)
    with enable():
        assert changed(figure) == [True, True]


@pytest.mark.parametrize("computed_zorder", [False, True])
@pytest.mark.parametrize("method", ["scatter", "plot"])
def test_an_artist_that_is_left_out_goes_on_top(method, computed_zorder):
    ax = new_axes(exact=True, computed_zorder=computed_zorder)
    x, y = gallery.grid(9)
    ax.plot_surface(x, y, 1 + 0.1 * x * y)
    ax.set_zlim(-2, 2)
    star = getattr(ax, method)([0], [0], [0], color="red", marker="s", zorder=10)

    def shows():
        return (pixels(ax.figure) == [255, 0, 0]).all(axis=-1).sum() > 30

    assert not shows()
    leave_out(star)
    assert shows()
    put_back(star)
    assert not shows()


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: exact(Figure().add_subplot()), TypeError, "projection='3d'"),
        (lambda: exact("ax"), TypeError, "not str"),
        (lambda: restore(None), TypeError, "not NoneType"),
        (lambda: leave_out(3), TypeError, "artist"),
        (lambda: exact(Figure(), lift=-1), ValueError, "lift"),
        (lambda: enable(lift=np.nan), ValueError, "lift"),
    ],
)
def test_wrong_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()
