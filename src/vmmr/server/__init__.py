"""The HTTP service of `vmmr serve`."""
