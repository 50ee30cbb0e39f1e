import bsp3d

vertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]
bsp3d.draw(vertices, faces, color=(1.0, 0.5, 0.0), opacity=0.5, output="mesh.svg")
