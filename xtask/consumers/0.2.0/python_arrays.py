import numpy as np

import bsp3d

vertices = np.random.default_rng(0).random((30, 3))
tree = bsp3d.Tree(vertices, np.arange(30).reshape(10, 3))
colors = tree.interpolate(vertices)  # any values at the vertices, extended to the cuts
order = tree.order()
if order.update(eye=(3, 4, 5)):  # or direction=, for a parallel view
    print(tree.vertices[order.triangles], order.faces)  # far to near

scene = bsp3d.Scene(tree)
mover = scene.add(tree)
transform = np.eye(4)
transform[:3, 3] = 0.1
scene.set_transform(mover, transform)
scene.deform(mover, vertices**2)  # new places for the same faces, as for water or cloth
frame = scene.frame(eye=(3, 4, 5))
print(frame.vertices[frame.triangles], frame.objects, frame.faces)
