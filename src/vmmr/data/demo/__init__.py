"""Drawn vehicles of invented makes, so that the demo, tests and benchmarks need no download."""

from vmmr.data.demo.dataset import write_demo
from vmmr.data.demo.designs import Design, design
from vmmr.data.demo.road import draw_crop, draw_frame

__all__ = ["Design", "design", "draw_crop", "draw_frame", "write_demo"]
