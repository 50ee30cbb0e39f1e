"""The picture of a plot, by sorting what covers each pixel. It shares nothing with bsp3d.

It learns the geometry by listening to matplotlib's public calls while the plot is made.
"""

from contextlib import ExitStack, contextmanager
from itertools import pairwise
from unittest import mock

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from mpl_toolkits.mplot3d import art3d

# A line or marker that is this near a surface, in pixels of depth, may go either way.
NEAR = 12


@contextmanager
def listening():
    """Yields a dict that gives each artist's paths, each as a list of parts in three dimensions."""
    heard = {}

    def lifted(path, z, zdir):
        parts = path.to_polygons(closed_only=False)
        return [
            np.column_stack(art3d.juggle_axes(*xy.T, np.full(len(xy), z), zdir)) for xy in parts
        ]

    def rings(artist, verts, *_, **__):
        heard[artist] = [[np.array(ring, float)] for ring in verts]

    def levels(artist, zs=0, zdir="z", *_, **__):
        paths = artist.get_paths()
        heights = np.broadcast_to(zs, len(paths))
        heard[artist] = [lifted(path, z, zdir) for path, z in zip(paths, heights, strict=True)]

    def patch(artist, z=0, zdir="z", *_, **__):
        # Curves are flattened to within a unit, so they are made large meanwhile.
        path = artist.get_path().transformed(artist.get_patch_transform())
        parts = lifted(Path(path.vertices * 1000, path.codes), z * 1000, zdir)
        heard[artist] = [[part / 1000 for part in parts]]

    def points(artist, zs, zdir, *_, **__):
        xy = np.ma.filled(artist.get_offsets(), np.nan)
        heard[artist] = np.column_stack(art3d.juggle_axes(*xy.T, np.ma.filled(zs, np.nan), zdir))

    def spy(owner, name, listener):
        real = getattr(owner, name)

        def both(*args, **kwargs):
            listener(*args, **kwargs)
            return real(*args, **kwargs)

        return mock.patch.object(owner, name, both)

    with ExitStack() as spies:
        spies.enter_context(spy(art3d.Poly3DCollection, "set_verts", rings))
        spies.enter_context(spy(art3d.Line3DCollection, "set_segments", rings))
        spies.enter_context(spy(art3d.Path3DCollection, "set_3d_properties", points))
        spies.enter_context(spy(art3d, "collection_2d_to_3d", levels))
        spies.enter_context(spy(art3d, "pathpatch_2d_to_3d", patch))
        yield heard


class Layers:
    """All that covers each pixel of an axes that plain matplotlib has drawn."""

    def __init__(self, ax, heard):
        self.ax, self.side, self.found = ax, round(ax.figure.bbox.width), []
        self.point = ax.figure.dpi / 72
        corners = np.array(np.meshgrid(ax.get_xlim(), ax.get_ylim(), ax.get_zlim())).reshape(3, -1)
        self.depth_scale = 1
        spans = np.ptp(self.project(corners.T), axis=0)
        self.depth_scale = spans[0] / spans[2]
        for line in ax.lines:
            color = to_rgba(line.get_color(), line.get_alpha())
            self.stroke([np.column_stack(line.get_data_3d())], color, line.get_linewidth())
        for artist in [*ax.collections, *ax.patches]:
            self.add(artist, heard[artist])

    def project(self, points):
        clip = np.column_stack([points, np.ones(len(points))]) @ self.ax.M.T
        x, y, depth = (clip[:, :3] / clip[:, 3:]).T
        x, y = self.ax.transData.transform(np.column_stack([x, y])).T
        return np.column_stack([x, self.side - y, depth * self.depth_scale])

    def add(self, artist, paths):
        fills, strokes = (
            np.reshape(it, (-1, 4)) for it in (artist.get_facecolor(), artist.get_edgecolor())
        )
        widths = np.ravel(artist.get_linewidth())
        if isinstance(artist, art3d.Path3DCollection):
            centers = self.project(paths)
            radius = (np.sqrt(artist.get_sizes()[0]) + widths[0]) / 2 * self.point
            for turn, center in enumerate(centers[np.argsort(-centers[:, 2])]):
                self.capsule(center, center, radius, fills[turn % len(fills)], lead=radius)
            return
        is_faces = isinstance(artist, art3d.Poly3DCollection)
        if is_faces:
            # matplotlib gives their colours from far to near.
            depths = [np.nanmean(self.project(path[0])[:, 2]) for path in paths]
            paths = [paths[index] for index in np.argsort(depths)[::-1]]
        for turn, parts in enumerate(paths):
            if len(fills) and parts:
                self.fill(parts, fills[turn % len(fills)])
            if len(strokes) and parts:
                parts = [np.vstack([part, part[:1]]) for part in parts] if is_faces else parts
                self.stroke(parts, strokes[turn % len(strokes)], widths[turn % len(widths)])

    def centers_in(self, low, high):
        low, high = (np.clip(corner, 0, self.side).astype(int) for corner in (low, high + 1))
        return np.mgrid[low[0] : high[0], low[1] : high[1]].reshape(2, -1).T + 0.5

    def keep(self, centers, depths, color, is_mark):
        if color[3] > 0:
            pixels = centers[:, 1].astype(int) * self.side + centers[:, 0].astype(int)
            rest = np.tile([*color, is_mark], (len(pixels), 1))
            self.found.append(np.column_stack([pixels, depths, rest]))

    def fill(self, parts, color):
        rings = [self.project(part) for part in parts]
        corners = np.vstack(rings)
        centers = self.centers_in(corners[:, :2].min(axis=0), corners[:, :2].max(axis=0))
        inside = sum(Path(ring[:, :2]).contains_points(centers).astype(int) for ring in rings) % 2
        centers, middle = centers[inside == 1], corners.mean(axis=0)
        slope = np.linalg.lstsq((corners - middle)[:, :2], (corners - middle)[:, 2], rcond=None)[0]
        depths = middle[2] + (centers - middle[:2]) @ slope
        self.keep(centers, depths.clip(corners[:, 2].min(), corners[:, 2].max()), color, False)

    def stroke(self, parts, color, width):
        for points in map(self.project, parts if width > 0 else []):
            for start, end in pairwise(points):
                self.capsule(start, end, width / 2 * self.point, color)

    def capsule(self, start, end, radius, color, lead=0):
        if np.isnan([start, end]).any():
            return
        ends, step = np.array([start[:2], end[:2]]), end - start
        centers = self.centers_in(ends.min(axis=0) - radius, ends.max(axis=0) + radius)
        shares = ((centers - start[:2]) @ step[:2] / max(step[:2] @ step[:2], 1e-12)).clip(0, 1)
        closest = start + shares[:, None] * step
        inside = np.hypot(*(centers - closest[:, :2]).T) <= radius
        self.keep(centers[inside], closest[inside, 2] - lead, color, True)

    def picture(self):
        """The colours over white, and the pixels where a mark is too near a surface to judge."""
        found = np.vstack(self.found)
        found = found[np.lexsort((-found[:, 1], found[:, 0]))]
        pixels, depths, colors, marks = (
            found[:, 0].astype(int),
            found[:, 1],
            found[:, 2:6],
            found[:, 6],
        )
        turns = np.arange(len(pixels)) - np.searchsorted(pixels, pixels)
        image, unsure = np.ones((self.side**2, 3)), np.zeros(self.side**2, bool)
        for turn in range(turns.max() + 1):
            at, color = pixels[turns == turn], colors[turns == turn]
            image[at] += (color[:, :3] - image[at]) * color[:, 3:]
        close = (turns[1:] > 0) & (np.diff(marks) != 0) & (np.diff(depths) > -NEAR)
        unsure[pixels[1:][close]] = True
        shape = self.side, self.side
        return (image * 255).round().astype(int).reshape(*shape, 3), unsure.reshape(shape)
