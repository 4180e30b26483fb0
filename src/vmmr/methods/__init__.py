"""One file for each method: a feature extractor and a scorer."""
