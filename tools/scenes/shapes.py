"""Triangle meshes with glTF's conventions: +Y is up, fronts run anticlockwise, and v runs down an image."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[np.float64]
type Point = tuple[float, float, float]
type Outline = Sequence[tuple[float, float]] | Array


@dataclass(frozen=True)
class Shape:
    positions: Array
    triangles: NDArray[np.int64]
    normals: Array | None = None
    uvs: Array | None = None
    colors: Array | None = None


def unit(vectors: ArrayLike) -> Array:
    values = np.asarray(vectors, dtype=np.float64)
    result: Array = values / np.linalg.norm(values, axis=-1, keepdims=True)
    return result


def grid(rows: int, columns: int) -> tuple[Array, Array]:
    """Returns u and v, each from 0 to 1, at every point of a grid."""
    u, v = np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows))
    return u, v


def sheet(points: Array) -> Shape:
    """A smooth surface through rows of points. From its front, they lie as an image's pixels do."""
    rows, columns, _ = points.shape
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].ravel()
    triangles = (corner[:, None, None] + np.array([[0, columns, columns + 1], [0, columns + 1, 1]])).reshape(-1, 3)
    positions = points.reshape(-1, 3)

    # The points of a seam or a pole become one, so that they share a normal and leave no crack in glass.
    _, first, place = np.unique(np.round(positions, 7), axis=0, return_index=True, return_inverse=True)
    positions = positions[first[place]]
    a, b, c = positions[triangles.T]
    facets = np.cross(b - a, c - a)
    sums = np.zeros((len(first), 3))
    np.add.at(sums, place[triangles], facets[:, None])
    uvs = np.stack(grid(rows, columns), axis=-1).reshape(-1, 2)
    return Shape(positions, triangles[facets.any(axis=1)], unit(sums[place]), uvs)


def panel(width: float, height: float) -> Shape:
    """A rectangle about the origin that faces +Z."""
    u, v = grid(2, 2)
    return sheet(np.stack([(u - 0.5) * width, (0.5 - v) * height, 0 * u], axis=-1))


def block(size: Point) -> Shape:
    """A flat-shaded box that stands on the origin."""
    corners = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (0, 1) for z in (-0.5, 0.5)])
    faces = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
    return Shape(corners * size, faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def rounded(outline: Outline, passes: int = 2) -> Array:
    """Cuts an outline's corners by Chaikin's rule, keeping its ends. Each pass doubles its points."""
    points = np.asarray(outline, dtype=np.float64)
    for _ in range(passes):
        cuts = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], axis=1)
        points = np.concatenate([points[:1], cuts.reshape(-1, 2)[1:-1], points[-1:]])
    return points


def lathe(outline: Outline, segments: int = 48) -> Shape:
    """Turns (radius, height) points about Y. They run down the outside; u runs around, with its seam at -Z."""
    radius, height = np.asarray(outline, dtype=np.float64).T[:, :, None]
    angle = np.linspace(-np.pi, np.pi, segments + 1)
    return sheet(np.stack([radius * np.sin(angle), height + 0 * angle, radius * np.cos(angle)], axis=-1))


def sphere(radius: float, segments: int = 64) -> Shape:
    angle = np.linspace(0, np.pi, segments // 2 + 1)
    return lathe(radius * np.stack([np.sin(angle), np.cos(angle)], axis=-1), segments)


def trefoil(size: float, thickness: float, steps: int = 160, segments: int = 20) -> Shape:
    """A tube along the (2, 3) knot of a torus that faces +Z and has the radius `size`."""
    angle = np.linspace(0, 2 * np.pi, steps + 1)[:-1]
    ring = np.stack([np.sin(2 * angle), np.cos(2 * angle), 0 * angle], axis=-1)
    outward = ring * np.cos(3 * angle)[:, None] + np.outer(np.sin(3 * angle), (0, 0, 1))
    path = size * (ring + 0.45 * outward)
    sideways = unit(np.cross(np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0), outward))
    around = np.linspace(0, 2 * np.pi, segments + 1)[:, None]
    points = path[:, None] + thickness * (outward[:, None] * np.cos(around) - sideways[:, None] * np.sin(around))
    return sheet(np.concatenate([points, points[:1]]))
