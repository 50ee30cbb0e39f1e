"""Trees, scenes and pictures over NumPy arrays."""

import _thread
import doctest
import multiprocessing
import os
import re
import signal
import threading
import time
from pathlib import Path

import bsp3d
import bsp3d.matplotlib
import numpy as np
import pytest
from pages import FORMATS, decoded

SQUARE = np.array([[-2, -2, 0], [2, -2, 0], [2, 2, 0], [-2, 2, 0]], float)
# A level square, and one that crosses it along x = 0.
PANES = np.vstack([SQUARE, SQUARE + np.outer(SQUARE[:, 0], [0, 0, 0.5])])
QUADS = [[0, 1, 2, 3], [4, 5, 6, 7]]
EYE = np.array([1.0, 2.0, 9.0])


def tangle(count, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, (3 * count, 3)), np.arange(3 * count).reshape(
        -1, 3
    )


def rays_out_of_order(triangles):
    """How many of 300 rays from the eye meet a farther triangle after a nearer one."""
    first, second, third = triangles.transpose(1, 0, 2)
    wrong = 0
    for aim in np.random.default_rng(1).uniform(-1, 1, (300, 3)):
        sides = np.stack(
            [second - first, third - first, np.broadcast_to(EYE - aim, first.shape)], axis=-1
        )
        u, v, distance = np.linalg.solve(sides, (EYE - first)[..., None])[..., 0].T
        wrong += (np.diff(distance[(u > 0) & (v > 0) & (u + v < 1)]) > 1e-9).any()
    return wrong


def area(triangles):
    return (
        np.linalg.norm(np.cross(*(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1)), axis=1) / 2
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_order_is_far_to_near_and_tiles_its_faces(dtype):
    vertices, faces = tangle(40)
    tree = bsp3d.Tree(np.asfortranarray(vertices, dtype), faces.astype(np.int16))
    order = tree.order()
    assert order.update(eye=EYE) and not order.update(eye=EYE)
    triangles = tree.vertices[order.triangles]
    assert rays_out_of_order(triangles) == 0 < rays_out_of_order(vertices[faces])
    assert np.allclose(np.bincount(order.faces, area(triangles)), area(vertices[faces]), atol=1e-5)
    assert np.allclose(tree.interpolate(vertices[:, 0]), tree.vertices[:, 0], atol=1e-5)


def test_ragged_faces_are_taken_and_masked_vertices_skip_their_faces():
    vertices = np.ma.masked_array(PANES)
    vertices[7] = np.ma.masked
    tree = bsp3d.Tree(vertices, [*QUADS, [4, 5, 6]])
    order = tree.order()
    order.update(direction=(0, 0, -1))
    assert tree.skipped.tolist() == [1] and set(order.faces) == {0, 2}


def test_a_scene_orders_what_moves():
    scene, mover = bsp3d.Scene(bsp3d.Tree(*tangle(15))), tangle(10, seed=2)
    kept, removed = (scene.add(bsp3d.Tree(*mover)) for _ in range(2))
    scene.remove(removed)
    transform = np.array([[0, -1, 0, 0.3], [1, 0, 0, 0], [0, 0, 1, 0.2], [0, 0, 0, 1]])
    scene.set_transform(kept, transform)
    frame = scene.frame(eye=EYE)
    triangles, own = frame.vertices[frame.triangles], frame.objects == kept.number
    assert rays_out_of_order(triangles) == 0 and set(frame.objects) == {0, 1}
    assert np.allclose(
        np.bincount(frame.faces[own], area(triangles[own])), area(mover[0][mover[1]]), atol=1e-5
    )
    assert np.allclose(
        triangles[own].min(axis=(0, 1)),
        (mover[0] @ transform[:3, :3].T).min(axis=0) + transform[:3, 3],
        atol=1e-5,
    )
    for stale, owner in [(removed, scene), (kept, bsp3d.Scene())]:
        with pytest.raises(ValueError):
            owner.set_transform(stale, transform)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_deformed_object_is_ordered_in_each_new_shape(dtype):
    scene, (vertices, faces) = bsp3d.Scene(bsp3d.Tree(*tangle(10))), tangle(20, seed=2)
    mover = scene.add(bsp3d.Tree(vertices, faces))
    for seed in [3, 4]:
        shape = tangle(20, seed)[0].astype(dtype)
        scene.deform(mover, np.asfortranarray(shape))
        frame = scene.frame(eye=EYE)
        triangles, own = frame.vertices[frame.triangles], frame.objects == mover.number
        assert rays_out_of_order(triangles) == 0 < rays_out_of_order(shape[faces])
        assert np.allclose(
            np.bincount(frame.faces[own], area(triangles[own])), area(shape[faces]), atol=1e-5
        )
    for wrong, words in [(vertices[1:], "59"), (vertices[:, :2], r"vertices .* \(60, 2\)")]:
        with pytest.raises(ValueError, match=words):
            scene.deform(mover, wrong)
    assert np.array_equal(scene.frame(eye=EYE).vertices, frame.vertices)


@pytest.mark.parametrize("format", FORMATS)
def test_one_call_draws_crossing_faces(format, tmp_path):
    colors = np.array([[255, 0, 0], [0, 0, 255]], np.uint8)
    look = {"opacity": 0.5, "lit": False, "ortho": True, "eye": (0, 0, 9), "size": (200, 200)}
    bsp3d.draw(PANES, QUADS, face_colors=colors, output=tmp_path / f"a.{format}", **look)
    image = decoded((tmp_path / f"a.{format}").read_bytes(), format, 200)
    assert np.allclose(image[100, [50, 150]], [[191, 64, 128], [128, 64, 191]], atol=2)


def test_vertex_colors_and_model_files_are_drawn(tmp_path):
    (tmp_path / "a.obj").write_text("v -2 -2 0 1 0 0\nv 2 -2 0 0 1 0\nv 2 2 0 0 0 1\nf 1 2 3\n")
    picture = bsp3d.draw(SQUARE[:3], [[0, 1, 2]], vertex_colors=np.eye(3))
    assert picture.png() == picture._repr_png_() == bsp3d.draw(tmp_path / "a.obj").png()
    assert picture.png() != bsp3d.draw(SQUARE[:3], [[0, 1, 2]]).png()
    assert picture._repr_html_().startswith('<img src="data:image/svg+xml')


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: bsp3d.Tree(PANES[:, :2], QUADS), ValueError, r"vertices .* \(8, 2\)"),
        (lambda: bsp3d.Tree(PANES * 1j, QUADS), TypeError, "vertices .* complex"),
        (lambda: bsp3d.Tree([[0, 0, 0], [1]], []), ValueError, "vertices"),
        (lambda: bsp3d.Tree(PANES, [[0.0, 1.0, 2.0]]), TypeError, "faces .* float"),
        (lambda: bsp3d.Tree(PANES, [3, 0, 1, 2]), ValueError, r"faces .* \(4,\)"),
        (lambda: bsp3d.Tree(PANES, [[0, 1, 2], [0, 1]]), ValueError, r"faces\[1\] has 2"),
        (lambda: bsp3d.Tree(PANES, [[0, 1, 2], [0, 1, 8]]), IndexError, r"faces\[1\] .* 8"),
        (lambda: bsp3d.Tree(PANES, [[-1, 1, 2]]), IndexError, r"faces\[0\] .* -1"),
        (lambda: bsp3d.Tree(PANES * 1e300, QUADS), ValueError, "coordinate"),
        (lambda: bsp3d.Tree(PANES, QUADS).interpolate([1, 2]), ValueError, "values"),
        (lambda: bsp3d.Scene().frame(), ValueError, "eye or a direction"),
        (lambda: bsp3d.Scene().frame(eye=(0, np.nan, 0)), ValueError, "eye"),
        (lambda: bsp3d.Scene().add(PANES), TypeError, "tree"),
        (lambda: bsp3d.Scene().add(bsp3d.Tree([], []), np.ones((4, 4))), ValueError, "last row"),
        (lambda: bsp3d.draw(PANES), TypeError, "faces"),
        (lambda: bsp3d.draw(PANES, QUADS, face_colors=np.ones((3, 3))), ValueError, "face_colors"),
        (lambda: bsp3d.draw(PANES, QUADS, color=(255.0, 0, 0)), ValueError, "color"),
        (lambda: bsp3d.draw(PANES, QUADS, size=(0, 5)), ValueError, "size"),
        (lambda: bsp3d.draw(PANES, QUADS, fov=200), ValueError, "field of view"),
        (lambda: bsp3d.draw(PANES, QUADS, output="a.jpg"), ValueError, "a.jpg"),
        (lambda: bsp3d.draw("missing.obj"), FileNotFoundError, "missing.obj"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_long_call_lets_other_threads_run_and_answers_ctrl_c():
    # Left alone, this ends in a ValueError at the fragment limit, after some seconds.
    vertices, faces = tangle(20_000)
    # A shell starts background jobs with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.05, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        try:
            bsp3d.Tree(vertices, faces)
        finally:
            time.sleep(0)
    assert caught.value.__context__ is None


def count_vertices():
    return len(bsp3d.Tree(PANES, QUADS).vertices)


@pytest.mark.skipif("fork" in os.environ.get("BSP_WAIVE", "").split(), reason="waived")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_can_go_on():
    count = count_vertices()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_vertices).get(timeout=60) == count


@pytest.mark.parametrize("module", [bsp3d._order, bsp3d._picture, bsp3d.matplotlib])
def test_the_docstrings_examples_run(module):
    results = doctest.testmod(module)
    assert results.attempted > 0 and results.failed == 0


def test_the_guides_examples_run(tmp_path, monkeypatch):
    guide = (Path(__file__).parents[4] / "docs/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    # The block undoes the guide's own call.
    with bsp3d.matplotlib.enable():
        for example in re.findall(r"```python\n(.*?)```", guide, re.DOTALL):
            exec(example, {})
    assert {file.name for file in tmp_path.iterdir()} == {"plot.pdf", "mesh.svg", "things.png"}
