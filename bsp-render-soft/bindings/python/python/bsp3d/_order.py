"""Ordering triangles for a renderer of the caller's own."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Faces, Floats, Indices

SceneObject = _native.SceneObject


class Tree:
    """A mesh, cut once so that it can be put in exact order from any viewpoint.

    `vertices` has shape (n, 3). `faces` is a table of indices, or a list of polygons of any
    lengths. Faces may cross, touch and be concave.

    >>> tree = Tree([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 1, 2], [1, 2, 3]])
    >>> order = tree.order()
    >>> order.update(eye=(5, 5, 5))
    True
    >>> order.faces.tolist()
    [0, 1]
    """

    def __init__(self, vertices: ArrayLike, faces: Faces) -> None:
        mesh = _arrays.mesh(vertices, faces)
        self._input_count = len(mesh.vertices)
        self._tree = _native.Tree(mesh)

    @cached_property
    def vertices(self) -> Floats:
        """The input's vertices, then those that cuts have added. It is read-only."""
        vertices = self._tree.vertices()
        vertices.flags.writeable = False
        return vertices

    @property
    def skipped(self) -> Indices:
        """The faces that were left out, because they have no area or are not finite."""
        return self._tree.skipped()

    def interpolate(self, values: ArrayLike) -> Floats:
        """Extends values at the input's vertices, such as colours, to all of `vertices`."""
        array = _arrays.numbers("values", values)
        if array.shape[:1] != (self._input_count,):
            raise ValueError(
                f"values must have a row for each of {self._input_count} vertices, "
                f"not shape {array.shape}"
            )
        table = array.reshape(len(array), int(np.prod(array.shape[1:]))).astype(np.float64)
        mixed = self._tree.interpolate(table)
        return mixed.reshape(len(mixed), *array.shape[1:])

    def order(self) -> "Order":
        """A new order of this tree. Keep one for each camera."""
        return Order(self)


class Order:
    """A tree's triangles from far to near. A small move of the view costs little."""

    def __init__(self, tree: Tree) -> None:
        self._order = _native_tree("tree", tree).order()

    def update(self, *, eye: ArrayLike | None = None, direction: ArrayLike | None = None) -> bool:
        """Orders for an `eye`, or for parallel rays that run in a `direction`.

        Returns whether the order has changed.
        """
        return self._order.update(*_view(eye, direction))

    @property
    def triangles(self) -> Indices:
        """A copy of the order: rows of three indices into `Tree.vertices`."""
        return self._order.triangles()

    @property
    def faces(self) -> Indices:
        """For each of `triangles`, the input face that it is a part of."""
        return self._order.faces()


class Frame(NamedTuple):
    """A scene's triangles from far to near."""

    vertices: Floats
    """In world space."""
    triangles: Indices
    """Rows of three indices into `vertices`."""
    objects: Indices
    """For each triangle, its object's `number`, or 0 for the fixed tree."""
    faces: Indices
    """For each triangle, the face of that tree's input that it is a part of."""


class Scene:
    """Trees that move through each other and through a `fixed` one, in exact order.

    A transform is a 4 by 4 matrix with the translation in its last column.

    >>> card = Tree([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]])
    >>> scene = Scene(card)
    >>> lowered = np.eye(4)
    >>> lowered[2, 3] = -1
    >>> scene.add(card, lowered).number
    1
    >>> scene.frame(eye=(0, 0, 5)).objects.tolist()
    [1, 0]
    """

    def __init__(self, fixed: Tree | None = None) -> None:
        self._scene = _native.Scene(_native_tree("fixed", Tree([], []) if fixed is None else fixed))

    def add(self, tree: Tree, transform: ArrayLike | None = None) -> SceneObject:
        """Adds an object. Any number of them can share one tree."""
        return self._scene.add(_native_tree("tree", tree), _arrays.transform(transform))

    def set_transform(self, object: SceneObject, transform: ArrayLike) -> None:
        """Moves an object."""
        self._scene.set_transform(object, _arrays.transform(transform))

    def deform(self, object: SceneObject, vertices: ArrayLike) -> None:
        """Gives an object's faces new `vertices`, as many as its tree was made from.

        They are in the object's own space. This is much quicker than a new `Tree` for each frame.
        """
        self._scene.deform(object, *_arrays.points(vertices))

    def remove(self, object: SceneObject) -> None:
        """Removes an object. Using it afterwards is a `ValueError`."""
        self._scene.remove(object)

    def frame(self, *, eye: ArrayLike | None = None, direction: ArrayLike | None = None) -> Frame:
        """The order for an `eye`, or for parallel rays that run in a `direction`."""
        return Frame(*self._scene.frame(*_view(eye, direction)))


def _view(
    eye: ArrayLike | None, direction: ArrayLike | None
) -> tuple[list[float] | None, list[float] | None]:
    return _arrays.vector("eye", eye), _arrays.vector("direction", direction)


def _native_tree(name: str, tree: Tree) -> _native.Tree:
    if not isinstance(tree, Tree):
        raise TypeError(f"{name} must be a Tree, not {type(tree).__name__}")
    return tree._tree
