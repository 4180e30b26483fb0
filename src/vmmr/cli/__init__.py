"""The vmmr command."""
