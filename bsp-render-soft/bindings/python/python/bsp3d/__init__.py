"""Exact back-to-front order for 3D geometry.

`draw` makes a PNG, SVG or PDF of a mesh or a model file. `Tree`, `Order` and `Scene` order
triangles for a renderer of your own, and `bsp3d.matplotlib.exact` puts a 3D plot right.
"""

from ._order import Frame, Order, Scene, SceneObject, Tree
from ._picture import Picture, draw

__all__ = ["Frame", "Order", "Picture", "Scene", "SceneObject", "Tree", "draw"]
