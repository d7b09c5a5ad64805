"""Synthetic matrices whose parts, kinds of row or number of causes are known."""

import itertools

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# The rows, and the parts that were planted in them.
Planted = tuple[Floats, Floats]


def union(
    draw: np.random.Generator, rows: int, parts: Floats, shares: Floats, noise: float
) -> Planted:
    """Each part is in its share of the rows. Then `noise` of the cells are flipped."""
    x = (draw.random((rows, len(parts))) < shares) @ parts > 0
    return (x ^ (draw.random(x.shape) < noise)).astype(float), parts


def bars(seed: int, side: int = 8, noise: float = 0, rows: int = 2000) -> Planted:
    lines, ones = np.eye(side), np.ones(side)
    parts = np.vstack([np.kron(lines, ones), np.kron(ones, lines)])
    shares = np.full(2 * side, 1 / side)
    return union(np.random.default_rng(seed), rows, parts, shares, noise)


def swimmer(seed: int) -> Planted:
    """A torso that is always there, and four limbs, each in one of four places."""
    parts = np.hstack([np.kron(np.eye(16), np.ones(5)), np.zeros((16, 320))])
    poses = np.array(list(itertools.product(range(4), repeat=4))) + [0, 4, 8, 12]
    x = parts[poses].sum(1)
    x[:, 80:97] = 1
    return np.random.default_rng(seed).permutation(x), parts


def code_groups(seed: int, groups: int = 20, rows: int = 3000) -> Planted:
    """Groups of codes, each in 1% to 20% of the rows. A row has most of a group's codes, and a few others."""
    draw = np.random.default_rng(seed)
    parts = np.zeros((groups, 15 * groups))
    for part in parts:
        part[draw.choice(len(part), draw.integers(5, 11), replace=False)] = 1
    x, _ = union(draw, rows, parts, np.geomspace(0.01, 0.2, groups), 0)
    kept, stray = draw.random(x.shape) < 0.7, draw.random(x.shape) < 0.01
    return np.maximum(x * kept, stray), parts


def cells(
    seed: int, kinds: int = 8, genes: int = 500, depth: float = 1, rows: int = 2000
) -> tuple[Floats, NDArray[np.int64]]:
    """Poisson counts of uneven depth, and each row's kind. Each kind has its own marker genes."""
    draw = np.random.default_rng(seed)
    means = draw.lognormal(-0.5, 1, genes) * np.ones((kinds, 1))
    for own in means:
        own[draw.choice(genes, genes // 20, replace=False)] *= 5
    shares = np.geomspace(1, 4, kinds)
    kind = draw.choice(kinds, rows, p=shares / shares.sum())
    depths = depth * draw.lognormal(0, 0.7, (rows, 1))
    return draw.poisson(depths * means[kind]).astype(float), kind


def causes(
    seed: int,
    count: int,
    grey: bool,
    columns: int = 200,
    rows: int = 2000,
    density: float = 0.1,
    noise: float = 0.02,
) -> Floats:
    """Overlapping parts that are on or off, or else of any strength. Without any, only noise is left."""
    draw = np.random.default_rng(seed)
    parts = (draw.random((count, columns)) < density).astype(float)
    if not grey:
        shares = np.full(count, 0.15)
        return union(draw, rows, parts, shares, noise if count else 0.2)[0]
    x = draw.gamma(1, 1, (rows, count)) @ (parts * draw.uniform(0.3, 1, parts.shape))
    return np.abs(x + draw.normal(0, 5 * noise, x.shape))


def found(weights: Floats, parts: Floats) -> int:
    """The planted parts that some unit's positive weights match, with a cosine over 0.9."""
    units, planted = (
        rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12)
        for rows in (np.maximum(weights, 0), parts)
    )
    return int(((planted @ units.T).max(1) > 0.9).sum())
