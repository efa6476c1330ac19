"""Triangles into pixels. It is compiled, and lets other threads run while it draws."""

import numpy as np
from numba import njit

from sayso.core.geometry import Array

NEAR, FAR = 0.02, 16.0  # m


@njit(cache=True, nogil=True, error_model="numpy")
def _planes(vertices: Array, a: int, b: int, c: int, out: Array) -> float:
    """Through the eye and each edge. A ray's products with them weigh the opposite corners, with no need to clip."""
    for row, (i, j) in enumerate(((b, c), (c, a), (a, b))):
        out[row, 0] = vertices[j, 1] * vertices[i, 2] - vertices[j, 2] * vertices[i, 1]
        out[row, 1] = vertices[j, 2] * vertices[i, 0] - vertices[j, 0] * vertices[i, 2]
        out[row, 2] = vertices[j, 0] * vertices[i, 1] - vertices[j, 1] * vertices[i, 0]
    return float(out[0, 0] * vertices[a, 0] + out[0, 1] * vertices[a, 1] + out[0, 2] * vertices[a, 2])


@njit(cache=True, nogil=True, error_model="numpy")
def cover(vertices: Array, faces: Array, part: int, nearness: Array, owners: Array) -> None:
    """Give each pixel the nearest face that looks its way: one over its depth, and the numbers of its part and face.

    A vertex is its column and its row, each times its depth, and its depth.
    """
    (height, width), planes = nearness.shape, np.empty((3, 3))
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        za, zb, zc = vertices[a, 2], vertices[b, 2], vertices[c, 2]
        top, bottom = 0.0, height - 1.0
        if min(za, zb, zc) > NEAR:
            rows = vertices[a, 1] / za, vertices[b, 1] / zb, vertices[c, 1] / zc
            top, bottom = max(np.ceil(min(rows)), top), min(np.floor(max(rows)), bottom)
        if top > bottom or max(za, zb, zc) < NEAR:
            continue
        volume = _planes(vertices, a, b, c, planes)
        if volume <= 0:
            continue
        slope = (planes[0, 0] + planes[1, 0] + planes[2, 0]) / volume
        for row in range(int(top), int(bottom) + 1):
            left, right, start = 0.0, width - 1.0, 0.0
            for edge in range(3):
                rest = planes[edge, 1] * row + planes[edge, 2]
                start += rest / volume
                if planes[edge, 0] > 0:
                    left = max(left, np.ceil(-rest / planes[edge, 0]))
                elif planes[edge, 0] < 0:
                    right = min(right, np.floor(-rest / planes[edge, 0]))
                elif rest < 0:
                    right = -1.0
            if left <= right:
                for column in range(int(left), int(right) + 1):
                    here = start + slope * column
                    if nearness[row, column] < here < 1 / NEAR:
                        nearness[row, column], owners[row, column, 0], owners[row, column, 1] = here, part, face


@njit(cache=True, nogil=True, error_model="numpy")
def paint(
    vertices: Array, faces: Array, skin: Array, texture: Array, light: Array, part: int, owners: Array, rgb: Array
) -> None:
    """Colour a part's pixels. `skin` is each vertex's u, v and cosine to the light; `light` is ambient and direct."""
    planes, last, (high, wide) = np.empty((3, 3)), -1, texture.shape[:2]
    a = b = c = 0
    for row in range(owners.shape[0]):
        for column in range(owners.shape[1]):
            if owners[row, column, 0] != part:
                continue
            face = owners[row, column, 1]
            if face != last:
                a, b, c, last = faces[face, 0], faces[face, 1], faces[face, 2], face
                _planes(vertices, a, b, c, planes)
            p = planes[0, 0] * column + planes[0, 1] * row + planes[0, 2]
            q = planes[1, 0] * column + planes[1, 1] * row + planes[1, 2]
            r = planes[2, 0] * column + planes[2, 1] * row + planes[2, 2]
            share = 1 / (p + q + r)
            u = (p * skin[a, 0] + q * skin[b, 0] + r * skin[c, 0]) * share
            v = (p * skin[a, 1] + q * skin[b, 1] + r * skin[c, 1]) * share
            lit = max((p * skin[a, 2] + q * skin[b, 2] + r * skin[c, 2]) * share, 0.0)
            x = max(0, min(int((u - np.floor(u)) * wide), wide - 1))
            y = max(0, min(int((np.ceil(v) - v) * high), high - 1))
            for channel in range(3):
                rgb[row, column, channel] = min(
                    texture[y, x, channel] * (light[0, channel] + light[1, channel] * lit), 255
                )
