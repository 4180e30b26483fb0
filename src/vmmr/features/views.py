"""Finding the views among pictures of one kind, where a view and its mirror image are one."""

import numpy as np

_STARTS, _STEPS = 8, 24


def find_views(
    pairs: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Spherical k-means in which each picture may face either way.

    `pairs` is (n, 2, d): whitened features of each picture and of its mirror image. Returns each
    one's view, of `count` at most and without gaps, and which of its two faces as that view does.
    """
    pairs = pairs / np.linalg.norm(pairs, axis=2, keepdims=True).clip(1e-6)
    rows, flat = np.arange(len(pairs)), pairs.reshape(2 * len(pairs), -1)
    own = np.einsum("nad,nbd->nab", pairs, pairs)
    tried = []
    for _ in range(_STARTS):
        view, facing = rng.permutation(len(rows)) % count, rng.integers(2, size=len(rows))
        for _ in range(_STEPS):
            members = np.zeros((count, len(flat)), np.float32)
            members[view, 2 * rows + facing] = 1
            likeness = (flat @ (members @ flat).T).reshape(len(rows), 2, count)
            likeness[rows, :, view] -= own[rows, facing]  # in many dimensions, nothing would move
            likeness /= members.sum(axis=1).clip(1)
            likeness = (likeness - likeness.mean(axis=(0, 1))).reshape(len(rows), -1)
            moving = rng.random(len(rows)) < 0.5  # all at once, two groups would swap for ever
            facing[moving], view[moving] = np.divmod(likeness[moving].argmax(axis=1), count)
        sizes = np.bincount(view, minlength=count)
        tried.append(
            (likeness.max(axis=1).mean() * (sizes.min() / sizes.mean()) ** 0.5, view, facing)
        )
    _, view, facing = max(tried, key=lambda each: each[0])
    return np.unique(view, return_inverse=True)[1], facing
