"""A reader for each layout of dataset. All give the same rows."""
