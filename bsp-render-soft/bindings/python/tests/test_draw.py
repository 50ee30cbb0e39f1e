"""`bsp3d.draw` with several things, and with the objects of other libraries."""

import subprocess
import sys

import bsp3d
import matplotlib
import numpy as np
import pytest
import pyvista
import trimesh
from bsp3d import Lines, Mesh, Points
from pages import FORMATS, decoded

SQUARE = np.array([[-2, -2, 0], [2, -2, 0], [2, 2, 0], [-2, 2, 0]], float), [[0, 1, 2, 3]]
RED, GREEN, BLUE = [255, 0, 0], [0, 255, 0], [0, 0, 255]


def image(*source, format="png", **options):
    """From above, with no lighting."""
    look = {"lit": False, "ortho": True, "eye": (0, 0, 9), "size": (120, 120)}
    data = getattr(bsp3d.draw(*source, **look | options), format)()
    return decoded(data.encode() if format == "svg" else data, format, 120)


def shows(picture, color):
    return (np.abs(picture - color).max(axis=-1) <= 3).sum() > 5


@pytest.mark.parametrize("format", FORMATS)
def test_things_have_their_own_colors_and_are_in_one_order(format):
    things = [
        Points([[0, 1, 1], [0, -1, -1]], color="lime", size=9),
        Lines([[-2, 0, -2], [2, 0, 2]], color="#00f", width=4),
        Mesh(*SQUARE, color="red", opacity=0.5),
    ]
    picture = image(things, format=format)
    assert np.allclose(picture[60, [40, 80]], [[128, 0, 128], BLUE], atol=2)
    assert shows(picture[:55], GREEN) and not shows(picture[65:], GREEN)
    assert shows(picture[65:], [128, 128, 0]) and shows(picture, [255, 128, 128])


def test_a_list_may_hold_pairs_and_files_which_take_the_calls_color(tmp_path):
    (path := tmp_path / "a.obj").write_text("v 3 0 0\nv 5 0 0\nv 5 2 0\nf 1 2 3\n")
    picture = image([SQUARE, Mesh(path, color="blue")], color="red")
    assert shows(picture, RED) and shows(picture, BLUE)
    assert (image([SQUARE, SQUARE], color="red") == image(*SQUARE, color="red")).all()


@pytest.mark.parametrize(
    ("color", "rgb"),
    [("teal", [0, 128, 128]), ("#ff000080", [255, 127, 127]), ("tab:blue", [31, 119, 180])],
)
def test_colors_have_names(color, rgb):
    assert shows(image(*SQUARE, color=color), rgb)
    assert shows(image(*SQUARE, face_colors=[color]), rgb)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("cmap", ["viridis", "coolwarm", matplotlib.colormaps["plasma"]])
def test_scalars_pass_through_the_whole_color_map(cmap, format):
    picture = image(*SQUARE, scalars=SQUARE[0][:, 0], cmap=cmap, format=format)
    middle = np.multiply(matplotlib.colormaps.get_cmap(cmap)(0.5)[:3], 255)
    assert np.allclose(picture[60, 60], middle, atol=8)


def test_scalars_may_belong_to_faces_lines_or_points():
    ends, mapping = np.array([[-1, -1, 0], [1, -1, 0]]), {"cmap": ["red", "blue"], "clim": (1, 2)}
    for thing in [
        Mesh(SQUARE[0], [[0, 1, 2], [0, 2, 3]], scalars=[0, 2], **mapping),
        Lines([ends, -ends], scalars=[1, 9], width=3, **mapping),
        Points(SQUARE[0], scalars=[1, 2, np.nan, 2], size=8, **mapping),
    ]:
        assert shows(picture := image(thing), RED) and shows(picture, BLUE)
    assert shows(picture, [153, 153, 153])


def test_trimesh_objects_keep_their_colors_and_places():
    box = trimesh.creation.box()
    assert (image(box) == image(box.vertices, box.faces)).all()
    box.visual.face_colors = RED
    scene = trimesh.Scene([box, trimesh.PointCloud([[0, 2, 0]], colors=[GREEN])])
    scene.add_geometry(trimesh.load_path([[0, -1, 0], [0, -2, 0]]))
    ball = trimesh.creation.icosphere(1, 0.5)
    ball.visual.vertex_colors = BLUE
    scene.add_geometry(ball, transform=trimesh.transformations.translation_matrix([2, 0, 0]))
    picture = image(scene)
    assert shows(picture, RED) and shows(picture[:, 60:], BLUE) and shows(picture[:60], GREEN)
    assert (picture[100] < 255).any()
    assert not shows(image(Mesh(box, color="blue")), RED)
    flat, solid = (trimesh.load_path(np.array([[0, 0, 0], [1, 2, 0]])[:, :n]) for n in (2, 3))
    assert (image(trimesh.Scene(flat)) == image(solid)).all() and (image(solid) < 255).any()


@pytest.mark.parametrize(
    "mesh",
    [
        pyvista.Cylinder(),
        pyvista.Sphere().strip(),
        pyvista.ImageData(dimensions=(3, 3, 3)),
        pyvista.MultiBlock([pyvista.Cube(), pyvista.Cone(center=(2, 0, 0))]),
    ],
    ids=["mixed faces", "strips", "grid", "blocks"],
)
def test_a_pyvista_object_looks_as_its_triangles_do(mesh):
    triangles = mesh.extract_surface(algorithm=None).triangulate()
    look = {"eye": (5, 4, 6), "opacity": 0.5}
    expected = image(triangles.points, triangles.regular_faces, **look)
    assert np.abs(image(mesh, **look) - expected).mean() < 0.1
    assert (expected < 255).any(axis=-1).mean() > 0.1


def test_pyvistas_lines_points_and_named_arrays_are_drawn():
    mesh = pyvista.PolyData(SQUARE[0], faces=[3, 0, 1, 2], lines=[2, 2, 3], verts=[1, 3])
    mesh.cell_data["kind"] = [0, 1, 2]
    picture = image(mesh, scalars="kind", cmap=["red", "lime", "blue"])
    assert shows(picture, RED) and shows(picture, BLUE)
    assert (picture[..., 1] - picture[..., 0] > 150).sum() > 30
    assert shows(image(pyvista.PointSet(SQUARE[0].astype(float)), color="red"), RED)


@pytest.mark.parametrize(
    ("source", "error", "words"),
    [
        (Mesh(*SQUARE, color="face"), ValueError, "color .* 'face'"),
        (Mesh(*SQUARE, color="red", scalars=[1]), TypeError, "only one"),
        (Mesh(*SQUARE, scalars=[1, 2]), ValueError, r"scalars .* \(4,\) or \(1,\)"),
        (Mesh(*SQUARE, scalars=[1], cmap="nowhere"), ValueError, "nowhere"),
        (Mesh(*SQUARE, scalars=[1], clim=[1]), ValueError, "clim"),
        (Mesh(*SQUARE, opacity=2), ValueError, "opacity"),
        (Mesh(pyvista.Cube(), scalars="height"), ValueError, "height"),
        (Lines(SQUARE[0], width=0), ValueError, "width"),
        (Lines(SQUARE[0][:, :2]), ValueError, r"\(4, 2\)"),
        (Points([1, 2]), ValueError, r"\(2,\)"),
        ([SQUARE[0]], TypeError, "Lines or bsp3d.Points"),
        ([SQUARE, object()], TypeError, "object"),
    ],
)
def test_a_bad_thing_is_named(source, error, words):
    with pytest.raises(error, match=words):
        bsp3d.draw(source)


def test_names_and_color_maps_need_no_matplotlib():
    script = "import sys; sys.modules['matplotlib'] = None; from bsp3d import Points, draw"
    script += "; draw([Points([0, 0, 0], color='teal'), Points([1, 0, 0], scalars=[1])]).png()"
    subprocess.run([sys.executable, "-c", script], check=True)
