"""Times the calls over NumPy arrays, beside a sort by centroids in NumPy."""

import timeit
from collections.abc import Callable
from itertools import count

import bsp3d
import numpy as np
from numpy.typing import NDArray

EYE = np.array([0.5, 1.0, 6.0])


def waves(cells: int, time: float) -> NDArray[np.float64]:
    x, y = np.meshgrid(*[np.linspace(-2, 2, cells + 1)] * 2)
    return np.stack([x, y, 0.1 * np.sin(4 * x + time) * np.cos(3 * y)], axis=-1).reshape(-1, 3)


def grid(cells: int) -> NDArray[np.int_]:
    first = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1, 1)
    triangles: NDArray[np.int_] = first + np.array([[0, 1, cells + 2], [0, cells + 2, cells + 1]])
    return triangles.reshape(-1, 3)


def calls(cells: int) -> dict[str, Callable[[], object]]:
    faces, shapes, turns = grid(cells), [waves(cells, time) for time in (0.0, 0.1)], count()
    tree, scene = bsp3d.Tree(shapes[0], faces), bsp3d.Scene()
    order, water = tree.order(), scene.add(tree)

    def centroid_sort() -> object:
        return faces[np.argsort(-np.square(shapes[0][faces].mean(axis=1) - EYE).sum(axis=1))]

    def reorder() -> object:
        order.update(eye=EYE + 0.1 * (next(turns) % 2))
        return order.triangles

    def rebuild() -> object:
        return bsp3d.Scene(bsp3d.Tree(shapes[next(turns) % 2], faces)).frame(eye=EYE)

    def deform() -> object:
        scene.deform(water, shapes[next(turns) % 2])
        return scene.frame(eye=EYE)

    def draw() -> bsp3d.Picture:
        return bsp3d.draw(shapes[0], faces, opacity=0.5)

    return {
        "centroid sort in NumPy": centroid_sort,
        "Tree": lambda: bsp3d.Tree(shapes[0], faces),
        "update and triangles": reorder,
        "new Tree and frame": rebuild,
        "deform and frame": deform,
        "draw and png": lambda: draw().png(),
        "draw and svg": lambda: draw().svg(),
        "draw and pdf": lambda: draw().pdf(),
    }


def main() -> None:
    sizes = {2 * cells**2: calls(cells) for cells in (10, 100, 300)}
    print(f"{'ms, by triangles':26}" + "".join(f"{size:10}" for size in sizes))
    for name in sizes[200]:
        times = [min(timeit.repeat(size[name], number=1, repeat=3)) for size in sizes.values()]
        print(f"{name:26}" + "".join(f"{1e3 * time:10.2f}" for time in times))


if __name__ == "__main__":
    main()
