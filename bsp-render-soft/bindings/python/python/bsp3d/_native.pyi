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
    "Stencil",
    "Strokes",
    "Tree",
    "color_map",
    "css_color",
]

_Vector = Sequence[float] | None
_Matrix = Sequence[Sequence[float]]
_Outline = tuple[Floats, NDArray[np.uint8]]

def css_color(text: str) -> list[float] | None: ...
def color_map(name: str, count: int) -> list[tuple[int, int, int]] | None: ...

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
    def __new__(cls, cells: Mesh, kinds: NDArray[np.uint8], paint: Any) -> Model: ...
    def recolor(self, color: Sequence[float]) -> None: ...
    def fade(self, opacity: float) -> None: ...
    @staticmethod
    def load(path: str | PathLike[str]) -> Model: ...

@final
class Picture:
    def __new__(cls, models: Sequence[Model], look: Any) -> Picture: ...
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
class Stencil:
    number: int
    region: _Outline

@final
class Strokes:
    outlines: list[_Outline | None]
    transforms: Floats
    samples: NDArray[np.uintp]
    starts: Floats

@final
class Lines:
    pen: int
    capped: bool
    def strokes(self, dashed: bool) -> Strokes: ...
    def svg(self) -> list[tuple[int, str]]: ...
    def pdf(self) -> list[tuple[int, str]]: ...

@final
class Markers:
    batch: int
    numbers: Indices

_Steps = list[Fills | Group | Stencil | Lines | Markers | str]

@final
class Plot:
    def __new__(
        cls, outlines: Any, filled: NDArray[np.bool_], edged: NDArray[np.bool_]
    ) -> Plot: ...
    def steps(self, styled: Any, for_svg: bool) -> _Steps: ...
    def pixels(self, styled: Any) -> tuple[tuple[NDArray[np.uint8], NDArray[np.bool_]], _Steps]: ...
