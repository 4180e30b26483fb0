"""Every setting, with its limits. Defaults are written here and in neural.py, and nowhere else."""

import math
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field

from vmmr.config.fields import Section, Several, Word, across, setting
from vmmr.config.methods import METHODS, is_read
from vmmr.config.neural import FROZEN, TUNED, Backbone, Cnn, Fusion, Regions


def _level(value: Any) -> str:
    if not (match := re.fullmatch(r"([1-8])(?: *x *([1-8]))?", str(value).strip().lower())):
        raise ValueError("A level is columns x rows, from 1 to 8 each, as in 3x6")
    return f"{match[1]}x{match[2] or match[1]}"


def _method(name: str) -> str:
    if name not in METHODS:
        raise ValueError(f"It must be one of {', '.join(METHODS)}")
    return name


def _odd(side: int) -> int:
    if side and side % 2 == 0:
        raise ValueError("It must be odd, or 0")
    return side


Median = Annotated[int, Field(ge=0, le=15), AfterValidator(_odd)]


class Dataset(Section):
    path: str | None = setting(
        None, "A folder or an annotation file, whose layout is recognised. Empty: the demo set."
    )
    classes: Annotated[tuple[str, ...], Several] | None = setting(
        None, "Only these classes are vehicles, and not a dataset's persons or plates. Empty: all."
    )
    exclude: str | None = setting(
        None, "A file of rows to leave out: a run's suspects.csv, or a path on each line."
    )


class Detector(Section):
    kind: Annotated[Literal["auto", "none", "dpm", "neural"], Word] = setting(
        "auto", "none, dpm, neural, or auto, which is dpm if the dataset has boxes."
    )
    threshold: float | None = setting(
        None, "The least confidence of a vehicle. Empty: 0.25 for dpm, 0.7 for neural.", gt=0, le=1
    )
    network: str = setting(
        "facebook/detr-resnet-50",
        "The neural detector: a Hugging Face name, or a folder.",
        min_length=1,
    )
    clahe: bool = setting(False, "Equalise the frame's contrast locally, as the paper does.")
    median: Median = setting(0, "Side of the median filter on the frame: odd, or 0 for none.")
    components: int | None = setting(
        None, "Mirrored pairs, for each range of sizes. Empty: one for 180 boxes.", ge=1, le=24
    )
    parts: int = setting(8, "Part filters of a component; 0 for root filters alone.", ge=0, le=16)
    cost: float = setting(0.04, "The latent SVM's C.", ge=1e-4, le=10)
    smallest: int | None = setting(
        None,
        "The smallest vehicle to search for, in pixels. Empty: learnt from the boxes.",
        ge=16,
        le=4000,
    )
    boxes: int = setting(
        3000, "Frames are drawn for training until they have so many.", ge=10, le=20_000
    )
    cascade: bool = setting(True, "Score the parts only where the root is promising.")

    def least(self, *, neural: bool) -> float:
        """The threshold. A network is surer of its mistakes than the calibrated DPM."""
        return self.threshold or (0.7 if neural else 0.25)


class Preprocess(Section):
    size: int = setting(
        300, "Crops are scaled to the area of a square of this side, aspect kept.", ge=32, le=2000
    )
    gamma: float = setting(
        0.5, "Grey levels are raised to this power. Below 1 brings out the shadows.", ge=0.1, le=4
    )
    clahe: bool = setting(False, "Equalise the contrast locally, as the paper does.")
    median: Median = setting(0, "Side of the median filter: odd, or 0 for none.")


class Descriptors(Section):
    engine: Annotated[Literal["native", "vlfeat"], Word] = setting(
        "native", "native, or vlfeat (needs cyvlfeat)."
    )
    step: int = setting(5, "Pixels between descriptors.", ge=1, le=64)
    sizes: Annotated[tuple[Annotated[int, Field(ge=2, le=24)], ...], Several] = setting(
        (4, 6), "Sides of a spatial bin, in pixels.", min_length=1, max_length=8
    )
    root: bool = setting(True, "RootSIFT: the square root of the L1-normalised histogram.")
    contrast: float = setting(
        0.005, "Patches with a lower mean gradient are left out (white is 1).", ge=0, le=0.1
    )


class Codebook(Section):
    words: int = setting(3600, "The paper's M.", ge=8, le=32_768)
    mirror: bool = setting(
        True, "Learn words in mirrored pairs, so that a vehicle and its mirror image share a code."
    )
    sample: int = setting(1_000_000, "Descriptors for k-means.", ge=1000, le=20_000_000)
    iterations: int = setting(16, "Rounds of k-means.", ge=1, le=200)
    reuse: str | None = setting(
        None,
        "A model.h5 whose codebook, frozen backbone and detector are kept, to add photos cheaply.",
    )

    @across
    def _paired(self) -> Self:
        if self.mirror and self.words % 2:
            raise ValueError(f"codebook.words is {self.words}, but codebook.mirror needs it even")
        return self


class Encoding(Section):
    neighbors: int = setting(5, "The paper's K.", ge=1, le=32)
    search: Annotated[Literal["cells", "kdtree", "exact"], Word] = setting(
        "cells", "How the nearest words are found: cells, kdtree or exact."
    )
    comparisons: int = setting(
        256, "How many words a descriptor is compared with at most; exact ignores it.", ge=1
    )
    ridge: float = setting(0.02, "Regularises the LLC weights.", ge=1e-5, le=100)
    pyramid: Annotated[tuple[Annotated[str, BeforeValidator(_level)], ...], Several] = setting(
        ("3x6",),
        "Columns x rows of regions, for each level. The paper has [1x1, 2x2, 3x3].",
        min_length=1,
        max_length=5,
    )
    overlap: bool = setting(True, "Neighbouring regions fade into each other.")

    @property
    def levels(self) -> list[tuple[int, int]]:
        return [(int(level[0]), int(level[2])) for level in self.pyramid]

    @across
    def _enough(self) -> Self:
        if self.search != "exact" and self.comparisons < self.neighbors:
            raise ValueError(
                f"encoding.comparisons is {self.comparisons}, "
                f"but must be at least encoding.neighbors, which is {self.neighbors}"
            )
        return self


class Hog(Section):
    size: int = setting(224, "Crops are squashed to a square of this side.", ge=32, le=448)
    cell: int = setting(8, "The side of a cell, in pixels.", ge=4, le=32)


class Lda(Section):
    windows: int = setting(4, "Windows across and down.", ge=1, le=8)
    pool: int = setting(
        2, "So many cells a side are averaged into one; the paper's is 1.", ge=1, le=4
    )
    window: int = setting(5, "The side of a window, in those cells.", ge=1, le=16)
    shift: int = setting(
        1, "Each window is also tried so many cells away; the paper's is 0.", ge=0, le=8
    )
    views: int = setting(10, "Views that are found for a class; the paper has 5.", ge=1, le=64)
    ridge: float = setting(0.003, "Is added to the diagonal of the covariance.", ge=1e-4, le=100)
    vote: Annotated[Literal["sum", "best"], Word] = setting(
        "sum", "A class's score is the sum of its views', or as in the paper the best."
    )
    background: str | None = setting(
        None, "A folder of any photos, for the mean and covariance. Empty: the training crops."
    )


class Forest(Section):
    trees: int = setting(100, "For the method hog_forest.", ge=1, le=2000)


class Types(Section):
    dataset: str | None = setting(
        None, "A second dataset, labelled by type. Its classifier gives every vehicle a type."
    )
    heavy: Annotated[tuple[str, ...], Several] = setting(
        ("bus", "truck"), "The types whose unknown vehicles are unknown_heavy."
    )


class Svm(Section):
    loss: Annotated[Literal["least_squares", "hinge"], Word] = setting(
        "least_squares", "least_squares, or hinge (squared, as in LIBLINEAR)."
    )
    cost: float | None = setting(
        None, "C. Empty: from 100 for a few photos down to 1.5 for very many.", ge=1e-4, le=1e6
    )
    negatives: bool = setting(True, "Unknown examples and drawn clutter count against every class.")
    balance: float | None = setting(
        None, "Favours classes with few photos: 0 not at all. Empty: cross-validated.", ge=0, le=1
    )
    folds: int = setting(10, "Parts for cross-validation on the training rows.", ge=2, le=20)
    gram_rows: int = setting(
        12_000, "More training rows than this are streamed from disk, in at most 3 folds.", ge=0
    )


class Mlp(Section):
    hidden: int = setting(32, "Hidden units of the paper's two MLPs.", ge=1, le=1024)
    decay: float = setting(10.0, "Their weight decay.", ge=0, le=1e6)


class Unknown(Section):
    turn_away: float = setting(
        0.05, "The share of known vehicles that may be called unknown.", ge=0, le=0.9
    )
    rule: Annotated[Literal["novelty", "top_score", "paper"], Word] = setting(
        "novelty", "How unknown vehicles are told: novelty, top_score, or paper (its Figure 7)."
    )
    t1: float | None = setting(None, "The paper's t1. Empty: tuned on training rows.", ge=0, le=1)
    t2: float | None = setting(None, "The paper's t2. Empty: tuned on training rows.", ge=0, le=1)


class Cache(Section):
    descriptors_gb: float = setting(
        5.0, "Descriptors that would take more disk than this are not stored.", ge=0
    )
    shard_size: int = setting(512, "Crops in one job of a per-photo stage, on average.", ge=4)


class Settings(Section):
    name: str | None = setting(
        None, "The run's folder in `results`. Empty: the settings file's or the dataset's name."
    )
    results: str = setting("results", "The folder for runs and their cache.", min_length=1)
    seed: int = setting(0, "Seeds everything that is drawn at random.", ge=0, lt=2**31)
    repeats: int = setting(1, "Run each setting with this many seeds.", ge=1, le=100)
    dataset: Dataset = Dataset()
    method: Annotated[str, Word, AfterValidator(_method)] = setting("llc", f"{', '.join(METHODS)}.")
    types: Types = Types()
    detector: Detector = Detector()
    preprocess: Preprocess = Preprocess()
    descriptors: Descriptors = Descriptors()
    codebook: Codebook = Codebook()
    encoding: Encoding = Encoding()
    hog: Hog = Hog()
    lda: Lda = Lda()
    forest: Forest = Forest()
    backbone: Backbone = Backbone()
    cnn: Cnn = Cnn()
    regions: Regions = Regions()
    fusion: Fusion = Fusion()
    svm: Svm = Svm()
    mlp: Mlp = Mlp()
    unknown: Unknown = Unknown()
    cache: Cache = Cache()
    sweep: dict[str, Any] | list[dict[str, Any]] | None = setting(
        None, "Dotted keys with lists of values, or a list of named settings."
    )

    @property
    def cache_folder(self) -> Path:
        return Path(self.results).expanduser() / "cache"

    def reads(self, key: str) -> bool:
        """Whether the method does."""
        return is_read(key, self.method)

    @property
    def uses_words(self) -> bool:
        """Whether the method works on dense SIFT and a codebook."""
        return self.reads("codebook.words")

    @property
    def uses_backbone(self) -> bool:
        return self.reads("backbone.name")

    @property
    def tunes(self) -> bool:
        return self.reads("cnn.epochs")

    def with_backbone(self) -> Self:
        """With the name of the method's usual backbone, if it needs one and none is given."""
        if self.backbone.name or not self.uses_backbone:
            return self
        named = self.backbone.model_copy(update={"name": TUNED if self.tunes else FROZEN})
        return self.model_copy(update={"backbone": named})

    @property
    def pool(self) -> int:
        return self.lda.pool if self.reads("lda.pool") else 1

    @property
    def cells(self) -> int:
        """Across and down, in a code of HOG."""
        return (self.hog.size + self.hog.cell // 2) // self.hog.cell // self.pool

    def features(self, words: int | None = None) -> int:
        """The values in a code of HOG, or of `words`: a codebook may have fewer than asked."""
        if not self.uses_words:
            return 32 * self.cells**2
        words = words or self.codebook.words
        levels = self.encoding.levels if self.reads("encoding.pyramid") else [(1, 1)]
        return sum(map(math.prod, levels)) * (words // 2 if self.codebook.mirror else words)

    def for_types(self) -> Self:
        """Those of the type classifier that `types.dataset` asks for."""
        own = {"method": "exemplar_lda", "dataset": Dataset(path=self.types.dataset)}
        return self.model_copy(update=own | {"types": Types(), "detector": Detector(kind="none")})

    def recipe(self) -> Self:
        """Only what shapes a model: no name or path, and nothing about how it was run."""
        run = ("name", "results", "repeats", "dataset", "cache", "sweep")
        neutral = {name: type(self).model_fields[name].default for name in run}
        for section, name in (("codebook", "reuse"), ("types", "dataset"), ("lda", "background")):
            neutral[section] = getattr(self, section).model_copy(update={name: None})
        for section, name in (("detector", "network"), ("backbone", "name")):
            own = getattr(self, section)
            if (folder := Path(getattr(own, name) or "")).is_absolute():
                neutral[section] = own.model_copy(update={name: folder.name})
        return self.model_copy(update=neutral)

    @across
    def _fits(self) -> Self:
        if 3 * max(self.descriptors.sizes) >= self.preprocess.size:
            raise ValueError(
                f"preprocess.size is {self.preprocess.size}, "
                "but must be more than three times the largest of descriptors.sizes"
            )
        lda = self.for_types() if self.types.dataset else self
        if lda.reads("lda.window") and self.lda.window > lda.cells:
            raise ValueError(
                f"lda.window is {self.lda.window} cells, but hog.size, hog.cell and lda.pool give "
                f"a picture only {lda.cells}"
            )
        name = self.name
        if name is not None and (name.lower() in ("", "cache") or re.search(r"^\.|[/\\\0]", name)):
            raise ValueError(
                f"The run cannot be called {name!r}. Set name to a plain folder name, "
                "other than cache"
            )
        if any(brace in self.results for brace in "{}"):
            raise ValueError("results contains a brace, which Snakemake takes for a wildcard")
        return self


# Those of the small HOG code that tells near-duplicates. To a network, all of a class look alike.
SKETCH = Settings(method="exemplar_lda")
