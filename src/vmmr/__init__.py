"""vmmr."""
