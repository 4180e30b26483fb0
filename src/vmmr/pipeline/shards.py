"""Cutting a dataset into the shards that per-photo stages work on."""

from collections.abc import Sequence

from vmmr.data.scan import Crop


def cut_shards(crops: Sequence[Crop], size: int) -> list[slice]:
    """Runs of about `size` crops, whose ends depend only on the crops nearby.

    A shard may end after a crop whose key is small enough, so photos that are added or removed
    change their own shard and seldom the next. Labels play no part.
    """
    shortest, longest = size // 2, 2 * size
    shards, start = [], 0
    for stop, crop in enumerate(crops, 1):
        length = stop - start
        chosen = int(crop.key[:8], 16) % (size - shortest) == 0
        if (length >= shortest and chosen) or length == longest or stop == len(crops):
            shards.append(slice(start, stop))
            start = stop
    return shards
