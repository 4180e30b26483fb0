"""The methods, each with the settings that it reads and others may not.

Its stages follow from those: a codebook if it reads `codebook`, and likewise a backbone, its
tuning and regions, and the background of HOG. Its code is in the file of its name in `methods/`.
"""

_WORDS = ("preprocess.", "descriptors.", "codebook.", "encoding.search", "encoding.comparisons")
_HOG = ("preprocess.gamma", "preprocess.clahe", "preprocess.median", "hog.")

METHODS = {
    "llc": (*_WORDS, "encoding."),
    "exemplar_lda": (*_HOG, "lda."),
    "bow": _WORDS,
    "hog_forest": (*_HOG, "forest."),
    "embedding": ("backbone.",),
    "fused": (*_WORDS, "encoding.", "backbone.", "fusion."),
    "cnn": ("backbone.", "cnn."),
    "coarse_to_fine": ("backbone.", "cnn.", "regions.", "fusion.weight"),
}
_OF_SOME = tuple({name for names in METHODS.values() for name in names})


def is_read(key: str, method: str) -> bool:
    return is_listed(key, METHODS[method]) or not is_listed(key, _OF_SOME)


def is_listed(key: str, names: tuple[str, ...]) -> bool:
    """A name that ends in a dot stands for its whole section."""
    return key in names or f"{key.partition('.')[0]}." in names
