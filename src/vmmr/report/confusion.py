"""The confusion matrix. With many labels, a picture of all, and the most confused ones in full."""

from typing import Any

import numpy as np

from vmmr.report.drawing import as_uri

_READABLE, _WORST = 55, 30
_PIXELS = 1000
_RIGHT, _WRONG = np.array([192, 100, 23]), np.array([40, 60, 220])  # BGR


def confusion_section(labels: list[str], targets: np.ndarray, said: np.ndarray) -> dict[str, Any]:
    """The labels that are shown, and (row, column, count, share of the row) of each cell in use."""
    used, places = np.unique([targets, said], return_inverse=True)
    rows, columns = places.reshape(2, -1)
    cells, counts = np.unique([rows, columns], axis=1, return_counts=True)
    shares, shown, whole = counts / np.bincount(rows)[cells[0]], np.arange(len(used)), None
    if len(used) > _READABLE:
        wrong = np.flatnonzero(cells[0] != cells[1])
        worst = cells[:, wrong[np.argsort(-counts[wrong], kind="stable")]].T.ravel()
        shown = np.sort(list(dict.fromkeys([*worst, *shown]))[:_WORST])
        whole = _picture(cells, shares, len(used))
    kept = np.isin(cells, shown).all(axis=0)
    places = np.searchsorted(shown, cells[:, kept])
    return {
        "labels": [labels[number] for number in used[shown]],
        "cells": list(zip(*places.tolist(), counts[kept], shares[kept], strict=True)),
        "whole": whole,
        "count": len(used),
    }


def _picture(cells: np.ndarray, shares: np.ndarray, labels: int) -> str:
    side = min(labels, _PIXELS)
    picture, (rows, columns) = np.full((side, side, 3), 255, np.uint8), cells * side // labels
    colours = np.where((cells[0] == cells[1])[:, None], _RIGHT, _WRONG)
    picture[rows, columns] = 255 + (colours - 255) * (0.25 + 0.75 * np.sqrt(shares))[:, None]
    return as_uri(picture, "png")
