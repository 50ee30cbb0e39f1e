"""An axes with `exact` stays an ordinary axes."""

import io
import pickle
import subprocess
import sys
from unittest import mock

import gallery
import matplotlib
import numpy as np
import pypdfium2
import pytest
from bsp3d import _native
from bsp3d.matplotlib import IncompatibleMatplotlibError, UnknownArtistWarning, exact
from matplotlib.animation import FuncAnimation, PillowWriter
from matplotlib.backend_bases import MouseEvent, RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Line3DCollection, Poly3DCollection
from pages import FORMATS, decoded, difference, local_range, new_axes, pixels, saved
from PIL import Image

VERSION = matplotlib.__version_info__[:2]


def crossing(exact=True, plot=gallery.crossing_surfaces):
    ax = new_axes(exact)
    plot(ax)
    return ax


def assert_alike(first, second):
    changes = difference(first, second)
    assert changes.mean() < 1.5 and (changes > 64).mean() < 0.003


def test_it_can_be_called_after_plotting_and_twice():
    late = crossing(exact=False)
    stock = pixels(late.figure)
    exact(late)
    exact(late)
    assert (pixels(late.figure) == pixels(crossing().figure)).all()
    assert difference(pixels(late.figure), stock).mean() > 3


def test_the_tree_is_kept_until_the_faces_change():
    ax, corners = crossing(), np.eye(3)[None]
    (line,) = ax.plot([], [], [])
    triangle = ax.add_collection3d(Poly3DCollection(corners))
    with mock.patch.object(_native, "Plot", wraps=_native.Plot) as build:
        first = pixels(ax.figure)
        ax.view_init(10, 70)
        ax.set_xlim(-1, 1)
        ax.collections[0].set_facecolor("green")
        line.set_data_3d(np.eye(3))
        assert (pixels(ax.figure, "pdf") != first).any()
        assert build.call_count == 1
        corners[0, 2, 0] = 0.5
        triangle.set_verts(corners)
        pixels(ax.figure)
        assert build.call_count == 2


def test_dragging_rotates_and_leaves_nothing_stale():
    ax = crossing(plot=gallery.scatter_about_a_plane)
    canvas = FigureCanvasAgg(ax.figure)
    ax.mouse_init()
    canvas.draw()
    for name, x in [("button_press", 250), ("motion_notify", 320), ("button_release", 320)]:
        canvas.callbacks.process(f"{name}_event", MouseEvent(f"{name}_event", canvas, x, 250, 1))
    canvas.draw()
    assert ax.azim != -60 and not ax.figure.stale
    fresh = crossing(plot=gallery.scatter_about_a_plane)
    fresh.view_init(ax.elev, ax.azim, ax.roll)
    assert (np.asarray(canvas.buffer_rgba())[..., :3] == pixels(fresh.figure)).all()


def test_artists_can_still_be_picked():
    ax = crossing()
    (line,) = ax.plot([0, 0], [0, 0], [-1, 1])
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    for y, hit in [(255, True), (5, False)]:
        event = MouseEvent("button_press_event", canvas, 257, y)
        assert [line.contains(event)[0], ax.collections[0].contains(event)[0]] == [hit, hit]


def test_an_animation_may_clear_the_axes(tmp_path):
    ax, plots = new_axes(exact=True), [gallery.bars, gallery.linked_rings]

    def show(plot):
        ax.clear()
        plot(ax)

    FuncAnimation(ax.figure, show, plots).save(tmp_path / "film.apng", PillowWriter())
    with Image.open(tmp_path / "film.apng") as film:
        film.seek(1)
        last = np.asarray(film.convert("RGB")).astype(int)
    assert_alike(last, pixels(crossing(plot=plots[1]).figure))


def test_a_figure_can_be_pickled():
    figure = crossing().figure
    before = pixels(figure)
    assert (pixels(pickle.loads(pickle.dumps(figure))) == before).all()


@pytest.mark.parametrize("format", FORMATS)
def test_subfigures_layouts_and_tight_boxes_keep_their_places(format):
    def page(with_exact):
        figure = Figure(figsize=(6.37, 3.11), layout="constrained")
        for part, plot in zip(
            figure.subfigures(1, 2), [gallery.edged_surface, gallery.flat_bars], strict=True
        ):
            plot(ax := part.add_subplot(projection="3d"))
            ax.set_xlim(0, 1.5)
            if with_exact:
                exact(ax)
        return decoded(saved(figure, format, bbox_inches="tight"), format, 600)

    assert_alike(page(True), page(False))


def test_pages_of_one_pdf_each_have_their_groups():
    file, figures = io.BytesIO(), [crossing().figure, crossing(plot=gallery.linked_rings).figure]
    with PdfPages(file) as pages:
        for figure in figures:
            pages.savefig(figure)
    for page, figure in zip(pypdfium2.PdfDocument(file.getvalue()), figures, strict=True):
        image = page.render(scale=499.999 / page.get_width()).to_pil().convert("RGB")
        assert (np.asarray(image) == pixels(figure, "pdf")).all()


def test_a_rasterized_artist_becomes_an_image():
    ax = crossing()
    vector = pixels(ax.figure, "svg")
    ax.collections[1].set_rasterized(True)
    assert b"<image" in saved(ax.figure, "svg")
    assert_alike(pixels(ax.figure, "svg"), vector)


@pytest.mark.filterwarnings("error")
def test_the_whole_axes_can_be_rasterized():
    ax = crossing()
    ax.set_rasterized(True)
    assert saved(ax.figure, "svg").count(b"<image") == 1


def test_another_back_end_gets_the_right_order():
    ax = crossing(plot=gallery.planks_in_a_cycle)
    gallery.crossing_surfaces(ax)
    ax.set_axis_off()
    canvas = FigureCanvasAgg(ax.figure)
    agg = canvas.get_renderer()

    class PathsOnly(RendererBase):
        draw_path = staticmethod(agg.draw_path)
        points_to_pixels = staticmethod(agg.points_to_pixels)

    ax.figure.draw(PathsOnly())
    found = np.array(agg.buffer_rgba())[..., :3].astype(int)
    assert (difference(found, pixels(ax.figure)) > 48).mean() < 0.002
    assert saved(crossing(plot=gallery.bars).figure, "ps").count(b"fill") > 20


def test_a_surface_that_was_removed_still_tells_its_colors():
    surfaces = [crossing(with_exact).collections[0] for with_exact in (True, False)]
    for surface in surfaces:
        pixels(surface.figure)
        surface.remove()
    assert np.array_equal(*(surface.get_facecolor() for surface in surfaces))


def test_a_plot_that_cannot_be_ordered_is_drawn_by_matplotlib():
    def plot(ax):
        gallery.helix_round_a_cylinder(ax)
        gallery.crossing_surfaces(ax)

    refusing = mock.patch.object(_native, "Plot", side_effect=ValueError("too many fragments"))
    with refusing, pytest.warns(UnknownArtistWarning, match="too many fragments"):
        image = pixels(crossing(plot=plot).figure)
    assert (image == pixels(crossing(False, plot).figure)).all()


def test_on_agg_a_marker_and_a_dash_leave_the_other_faces_to_our_painter():
    ax = crossing()
    ax.set(xlim=(-2, 2), ylim=(-2, 2), zlim=(-1, 1))
    before = pixels(ax.figure)
    ax.plot([0, 0.5], [0, 0], [0, 0], "k--o")
    assert 100 < (difference(pixels(ax.figure), before) > 0).sum() < 800


def nothing(ax):
    ax.plot([], [], [])
    ax.scatter([], [], [])
    ax.plot_surface(*gallery.grid(3), np.full((3, 3), 1.0), visible=False)


def gaps(ax):
    t = np.linspace(0, 1, 20)
    ax.plot(t, t, np.where(abs(t - 0.5) < 0.2, np.nan, t), "o-")
    ax.plot(t, 1 + t, np.ma.masked_inside(t, 0.3, 0.6))
    ax.plot([0], [1], [0], "*", markersize=20)


def logarithmic(ax):
    t = np.linspace(0, 3, 30)
    ax.plot(t, np.sin(t), 10**t, "o-")
    ax.set_zscale("log")


def clipped_to_limits(ax):
    t = np.linspace(-2, 2, 50)
    ax.plot(t, np.sin(t), t, axlim_clip=True)
    ax.set_xlim(-1, 1)


def rolled_and_wide_angle(ax):
    gallery.lone_wireframe(ax)
    ax.view_init(20, 30, 40, vertical_axis="y")
    ax.set_proj_type("persp", focal_length=0.2)


def colored_lines(ax):
    points = np.column_stack([np.linspace(0, 1, 30), np.linspace(0, 1, 30) ** 2, np.zeros(30)])
    lines = Line3DCollection(np.stack([points[:-1], points[1:]], axis=1), linewidths=4)
    lines.set_array(np.arange(29))
    ax.add_collection3d(lines)


def test_edges_that_only_hid_seams_are_left_out():
    def plot(ax):
        x, y = gallery.grid(12)
        ax.plot_surface(x, y, 0.1 * x * y, facecolors=matplotlib.colormaps["cool"](x / 4 + 0.5))
        ax.set_axis_off()

    ours, stock = (crossing(with_exact, plot).figure for with_exact in (True, False))
    assert len(saved(ours, "svg")) < len(saved(stock, "svg"))
    off_edges = local_range(pixels(stock)) <= 16
    assert difference(pixels(ours), pixels(stock))[off_edges].max() <= 16


@pytest.mark.parametrize(
    "plot",
    [
        nothing,
        gaps,
        rolled_and_wide_angle,
        colored_lines,
        *[clipped_to_limits] * (VERSION >= (3, 10)),
        *[logarithmic] * (VERSION >= (3, 11)),
    ],
)
def test_awkward_plots_look_as_they_did(plot):
    assert_alike(*(pixels(crossing(with_exact, plot).figure) for with_exact in (True, False)))


def test_a_matplotlib_that_has_changed_is_a_clear_error():
    ax = crossing()
    del vars(ax.collections[0])["_facecolor3d"]
    with pytest.raises(IncompatibleMatplotlibError, match=matplotlib.__version__):
        pixels(ax.figure)


def test_matplotlib_is_optional():
    script = "import sys; sys.modules['matplotlib'] = None; import bsp3d"
    script += "; print(bsp3d.Tree([], []).skipped)"
    command = [sys.executable, "-c", f"{script}; import bsp3d.matplotlib"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "[]\n" and "bsp3d[matplotlib]" in result.stderr
