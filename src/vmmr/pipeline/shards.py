"""Cutting a dataset into the shards that per-photo stages work on."""

from collections.abc import Sequence

from vmmr.data.scan import Crop
from vmmr.data.scenes import Scene


def cut_shards(crops: Sequence[Crop] | Sequence[Scene], size: int) -> list[slice]:
    """Runs of about `size` crops, whose ends depend only on the crops nearby.

    A shard may end after a crop whose key is small enough, so photos that are added or removed
    change their own shard and seldom the next. Labels play no part.
    """
    shortest, longest = size // 2, 2 * size
    shards, start = [], 0
    for stop in range(1, len(crops) + 1):
        length = stop - start
        chosen = int(crops[stop - 1].key[:8], 16) % (size - shortest) == 0
        if (length >= shortest and chosen) or length == longest or stop == len(crops):
            shards.append(slice(start, stop))
            start = stop
    return shards
