"""Geometry in one form, from arrays and from the objects of trimesh and PyVista.

Neither library is imported: their objects are known by their attributes.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays


class Kind(IntEnum):
    POLYGON = 0
    POINTS = 1
    POLYLINE = 2
    STRIP = 3


class Cells(NamedTuple):
    """Runs of shared vertices, with what their source knows of their looks."""

    mesh: _arrays.Mesh
    kinds: NDArray[np.uint8]
    cell_colors: Any = None
    vertex_colors: Any = None
    cell_data: Mapping[str, Any] = {}
    vertex_data: Mapping[str, Any] = {}


def of_faces(vertices: ArrayLike, faces: _arrays.Faces) -> Cells:
    mesh = _arrays.mesh(vertices, faces)
    return Cells(mesh, np.full(len(mesh.starts) - 1, Kind.POLYGON, np.uint8))


def _of_runs(vertices: ArrayLike, corners: Any, lengths: Any, kinds: Any) -> Cells:
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.uint32)
    mesh = _arrays.Mesh(*_arrays.points(vertices), np.asarray(corners, np.uint32), starts)
    return Cells(mesh, np.full(len(lengths), kinds, np.uint8))


def of_points(points: ArrayLike) -> Cells:
    vertices = _arrays.numbers("points", points)
    vertices = vertices[None] if vertices.shape == (3,) else np.atleast_1d(vertices)
    return _of_runs(vertices, np.arange(len(vertices)), np.ones(len(vertices), int), Kind.POINTS)


def of_lines(lines: Any) -> Cells:
    """One polyline, or several."""
    if not hasattr(lines, "__len__"):
        raise TypeError(f"lines must be rows of three coordinates, not {type(lines).__name__}")
    if isinstance(lines, np.ndarray) and lines.ndim == 3:
        vertices, lengths = lines.reshape(-1, lines.shape[2]), [lines.shape[1]] * len(lines)
    elif len(lines) and np.ndim(lines[0]) == 2:
        vertices = np.concatenate([_arrays.numbers("lines", line) for line in lines])
        lengths = list(map(len, lines))
    else:
        vertices, lengths = lines, [len(lines)]
    return _of_runs(vertices, np.arange(len(vertices)), lengths, Kind.POLYLINE)


def of_object(source: Any) -> Sequence[Cells] | None:
    """The parts of a trimesh or PyVista object. None if it is neither."""
    if hasattr(source, "GetPolys"):
        return [_of_poly_data(source)]
    if hasattr(source, "cast_to_polydata"):
        return [_of_poly_data(source.cast_to_polydata())]
    if hasattr(source, "extract_surface"):
        return [_of_poly_data(source.extract_surface(algorithm="dataset_surface"))]
    if hasattr(source, "graph") and hasattr(source, "geometry"):
        return list(_of_scene(source))
    if hasattr(source, "entities"):
        # A flat path lies at z = 0.
        vertices = np.pad(source.vertices, [(0, 0), (0, 3 - source.vertices.shape[1])])
        return [of_lines([entity.discrete(vertices) for entity in source.entities])]
    if hasattr(source, "vertices") and hasattr(source, "visual"):
        return [_of_trimesh(source)]
    return None


def _of_scene(scene: Any) -> Iterator[Cells]:
    # `Scene.dump` would do this, but needs SciPy to copy a mesh that has face colours.
    for node in scene.graph.nodes_geometry:
        transform, name = scene.graph[node]
        for part in of_object(scene.geometry[name]) or ():
            placed = part.mesh.vertices @ transform[:3, :3].T + transform[:3, 3]
            yield part._replace(mesh=part.mesh._replace(vertices=placed))


def _of_poly_data(data: Any) -> Cells:
    # VTK numbers the cells in this order.
    arrays = data.GetVerts(), data.GetLines(), data.GetPolys(), data.GetStrips()
    corners = np.concatenate([np.asarray(it.GetConnectivityArray(), np.intp) for it in arrays])
    lengths = [np.diff(np.asarray(it.GetOffsetsArray(), np.intp)) for it in arrays]
    kinds = np.repeat(
        [Kind.POINTS, Kind.POLYLINE, Kind.POLYGON, Kind.STRIP], list(map(len, lengths))
    )
    cells = _of_runs(data.points, corners, np.concatenate(lengths), kinds)
    return cells._replace(cell_data=data.cell_data, vertex_data=data.point_data)


def _of_trimesh(mesh: Any) -> Cells:
    if not hasattr(mesh, "faces"):
        colors = mesh.colors if len(mesh.colors) else None
        return of_points(mesh.vertices)._replace(vertex_colors=colors)
    visual = mesh.visual.to_color() if mesh.visual.kind == "texture" else mesh.visual
    tints = visual.vertex_colors if visual.kind == "vertex" else None
    return of_faces(mesh.vertices, mesh.faces)._replace(
        cell_colors=visual.face_colors if visual.kind == "face" else None,
        # A material without a texture gives just one colour.
        vertex_colors=None if tints is None else np.broadcast_to(tints, (len(mesh.vertices), 4)),
        cell_data=mesh.face_attributes,
        vertex_data=mesh.vertex_attributes,
    )
