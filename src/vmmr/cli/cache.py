"""`vmmr cache`: what takes the space, and clearing what no kept run needs."""

from itertools import groupby
from pathlib import Path

from rich.filesize import decimal

from vmmr.errors import SettingsError
from vmmr.pipeline.housekeeping import Item, inventory, kept_runs, remove
from vmmr.pipeline.lock import lock


def show_cache(results: Path, *, clean: bool) -> None:
    cache = results / "cache"
    if not (cache / "lock").exists():
        raise SettingsError(f"{results} holds no cache of vmmr. Give a run's `results` folder.")
    if clean:
        with lock(cache, wait=False):
            spare = [item for item in inventory(cache) if not item.needed]
            remove(spare)
        print(f"Removed {_size(spare)}.")
    items = inventory(cache)
    print(f"{'STAGE':12}{'RESULTS':>8}{'SIZE':>12}{'NOT NEEDED':>12}")
    for stage, group in groupby(items, key=lambda item: item.stage):
        _print_row(stage, list(group))
    _print_row("all", items)
    print(f"Kept runs: {', '.join(kept_runs(cache)) or 'none'}.")
    if not all(item.needed for item in items):
        print("--clean removes what they do not need.")


def _print_row(name: str, items: list[Item]) -> None:
    count = sum(item.path.suffix in (".h5", ".zip") for item in items)
    spare = [item for item in items if not item.needed]
    print(f"{name:12}{count:8}{_size(items):>12}{_size(spare):>12}")


def _size(items: list[Item]) -> str:
    return decimal(sum(item.size for item in items))
