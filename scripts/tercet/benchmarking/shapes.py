"""The box of tiles for a job: each rank's block, repeated along every side."""

from __future__ import annotations

import itertools
import math

from ..workloads import Limits, Shape


def factors(count: int, dimensions: int) -> Shape:
    """The most nearly equal whole numbers whose product is `count`, the largest first."""
    if dimensions == 1:
        return (count,)
    divisors = (n for n in range(1, math.isqrt(count) + 1) if count % n == 0)
    grids = [(n, *factors(count // n, dimensions - 1)) for n in divisors]
    return tuple(sorted(min(grids, key=sum), reverse=True))


def repeated(block: Shape, count: int) -> Shape:
    """The block's shortest side is repeated most."""
    return tuple(sorted(a * b for a, b in zip(sorted(block), factors(count, len(block)))))


def near_cube(tiles: int, dimensions: int, limits: Limits) -> Shape:
    """Of at most `tiles`, unless the least box has more."""
    side = min(int(tiles ** (1 / dimensions) + 1e-6), limits.most_side)
    lengths = range(max(side - 1, limits.least_side), min(side + 2, limits.most_side) + 1)
    boxes = itertools.combinations_with_replacement(lengths, dimensions)
    return max(
        (box for box in boxes if math.prod(box) <= tiles),
        key=lambda box: (math.prod(box), -sum(box)),
        default=(limits.least_side,) * dimensions,
    )


def fits(shape: Shape, ranks: int, limits: Limits) -> bool:
    most = min(limits.most, ranks * limits.most_per_rank)
    return max(shape) <= limits.most_side and math.prod(shape) <= most


def within_limits(shape: Shape, ranks: int, limits: Limits) -> Shape:
    """The shape itself, else smaller equal blocks if they lose little, else one cube."""
    if fits(shape, ranks, limits):
        return shape
    tiles = min(math.prod(shape), limits.most, ranks * limits.most_per_rank)
    cube = near_cube(tiles, len(shape), limits)
    blocks = repeated(near_cube(math.prod(cube) // ranks, len(shape), limits), ranks)
    is_close = fits(blocks, ranks, limits) and math.prod(blocks) >= 0.8 * math.prod(cube)
    return blocks if is_close else cube
