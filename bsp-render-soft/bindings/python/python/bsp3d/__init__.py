"""Exact back-to-front order for 3D geometry.

`draw` makes a PNG, SVG or PDF of meshes, lines and points. `Tree`, `Order` and `Scene` order
triangles for a renderer of your own, and `bsp3d.matplotlib.enable` puts 3D plots right.
"""

from ._order import Frame, Order, Scene, SceneObject, Tree
from ._picture import Picture, draw
from ._things import Lines, Mesh, Points

__all__ = [
    "Frame",
    "Lines",
    "Mesh",
    "Order",
    "Picture",
    "Points",
    "Scene",
    "SceneObject",
    "Tree",
    "draw",
]
