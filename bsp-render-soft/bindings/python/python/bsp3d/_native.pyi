from collections.abc import Sequence
from os import PathLike
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats, Indices, Mesh

__all__ = [
    "Fills",
    "Group",
    "Lines",
    "Markers",
    "Model",
    "Order",
    "Picture",
    "Plot",
    "Scene",
    "SceneObject",
    "Tree",
]

_Vector = Sequence[float] | None
_Matrix = Sequence[Sequence[float]]
_Outline = tuple[Floats, NDArray[np.uint8]]

@final
class Tree:
    def __new__(cls, mesh: Mesh) -> Tree: ...
    def vertices(self) -> Floats: ...
    def skipped(self) -> Indices: ...
    def interpolate(self, values: Floats) -> Floats: ...
    def order(self) -> Order: ...

@final
class Order:
    def update(self, eye: _Vector, direction: _Vector) -> bool: ...
    def triangles(self) -> Indices: ...
    def faces(self) -> Indices: ...

@final
class SceneObject:
    @property
    def number(self) -> int: ...

@final
class Scene:
    def __new__(cls, fixed: Tree) -> Scene: ...
    def add(self, tree: Tree, transform: _Matrix) -> SceneObject: ...
    def set_transform(self, object: SceneObject, transform: _Matrix) -> None: ...
    def deform(self, object: SceneObject, positions: Floats, single: bool) -> None: ...
    def remove(self, object: SceneObject) -> None: ...
    def frame(
        self, eye: _Vector, direction: _Vector
    ) -> tuple[Floats, Indices, Indices, Indices]: ...

@final
class Model:
    warnings: list[str]
    def __new__(
        cls, mesh: Mesh, face_colors: NDArray[np.float32], vertex_colors: NDArray[np.float32]
    ) -> Model: ...
    @staticmethod
    def load(path: str | PathLike[str]) -> Model: ...

@final
class Picture:
    def __new__(cls, model: Model, look: Any) -> Picture: ...
    def png(self) -> bytes: ...
    def svg(self) -> str: ...
    def pdf(self) -> bytes: ...

@final
class Fills:
    outlines: list[_Outline]
    colors: Floats
    widths: Floats

@final
class Group:
    clip: _Outline
    fills: Fills
    opacity: float
    mask: Fills | None
    alphas: Floats

@final
class Lines:
    outlines: list[_Outline]
    paths: NDArray[np.uintp]
    starts: Floats
    capped: bool

@final
class Markers:
    markers: NDArray[np.uintp]
    centers: Floats

@final
class Plot:
    def __new__(cls, geometry: Any) -> Plot: ...
    def steps(self, shot: Any, for_svg: bool) -> list[Fills | Group | Lines | Markers | str]: ...
    def image(self, shot: Any) -> NDArray[np.uint8]: ...
