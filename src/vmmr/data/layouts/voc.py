"""PASCAL VOC: an XML file for each photo, in Annotations/ or beside it."""

from pathlib import Path
from xml.etree import ElementTree

from vmmr.data.boxes import from_inclusive
from vmmr.data.labels import clean_label
from vmmr.data.listing import SUFFIXES, list_folder
from vmmr.data.rows import SPLITS, Dataset, Row, assemble
from vmmr.errors import DatasetError
from vmmr.text import read_text

_LIMIT_MB = 50
_EDGES = ("xmin", "ymin", "xmax", "ymax")
_TAGS = ("name", *(f"bndbox/{edge}" for edge in _EDGES), "difficult", "pose")


def read_voc(root: Path) -> Dataset | None:
    """The splits are ImageSets/Main's lists, or else folders."""
    places = {root: ""} | {root / n: SPLITS.get(n.lower()) for n in list_folder(root).folders}
    rows, unlabelled = [], 0
    for place, split in places.items():
        if split is None:
            continue
        annotations, folder = _inside(place, "annotations"), _inside(place, "jpegimages", "images")
        files = [name for name in list_folder(annotations).others if name.lower().endswith(".xml")]
        if not (files and _is_annotation(annotations / files[0])):
            continue
        photos = {name.rpartition(".")[0]: name for name in list_folder(folder).photos}
        listed = _lists(place)
        spare = {stem: photos[stem] for stem in photos.keys() - {name[:-4] for name in files}}
        unlabelled += len(spare)
        for name in files:
            own = split or listed.get(name[:-4], "train")
            rows += _rows(annotations / name, folder, photos.get(name[:-4]), spare, own)
    return assemble(rows, unlabelled, root, "PASCAL VOC") if rows else None


def _is_annotation(path: Path) -> bool:
    return b"<annotation" in path.read_bytes().replace(b"\0", b"")


def _inside(folder: Path, *names: str) -> Path:
    return next((folder / n for n in list_folder(folder).folders if n.lower() in names), folder)


def _lists(root: Path) -> dict[str, str]:
    folder, splits = _inside(_inside(root, "imagesets"), "main"), dict[str, str]()
    lists = {name.lower().removesuffix(".txt"): name for name in list_folder(folder).others}
    # Training last: a list that repeats it then holds no photo of its own.
    for name in sorted(lists.keys() & SPLITS, key=lambda name: (SPLITS[name] == "train", name)):
        lines = read_text(folder / lists[name], limit_mb=_LIMIT_MB).splitlines()
        names = (line.strip().replace("\\", "/").rpartition("/")[2] for line in lines)
        stems = (Path(n).stem if n.lower().endswith((*SUFFIXES, ".xml")) else n for n in names)
        splits |= dict.fromkeys(stems, SPLITS[name])
    return splits


def _rows(
    path: Path, folder: Path, photo: str | None, spare: dict[str, str], split: str
) -> list[Row]:
    """`photo` is the one named like the file. `filename` is often stale, so it may only choose
    among the `spare` ones, which have no file of their own.
    """
    try:
        if path.stat().st_size > _LIMIT_MB * 2**20:
            raise ValueError(f"it is larger than the limit of {_LIMIT_MB} MB")
        tree = ElementTree.parse(path)
        given = tree.findtext("filename", "").strip().replace("\\", "/").rpartition("/")[2]
        photo = photo or spare.get(Path(given).stem) or f"{path.stem}.jpg"
        width, height = (int(float(tree.findtext(f"size/{n}") or 0)) for n in ("width", "height"))
        size = (width, height) if width and height else None
        frame = Row(f"{folder}/{photo}", "", split, measured_on=size)
        return [_vehicle(each, frame) for each in tree.findall("object")] or [frame]
    except (ElementTree.ParseError, ValueError, LookupError, OverflowError) as error:
        raise DatasetError(
            f"{path} is not an annotation of PASCAL VOC: {error}. Expected each <object> to have "
            f"a <name>, and a <bndbox> with {', '.join(_EDGES)}."
        ) from None


def _vehicle(element: ElementTree.Element, frame: Row) -> Row:
    """Only the object's own children count: a <part> has a name and a box too."""
    name, *edges, difficult, pose = texts = [element.findtext(tag, "").strip() for tag in _TAGS]
    if not (name and all(edges)):
        raise ValueError(f"an object lacks {_TAGS[texts.index('')]}")
    box = from_inclusive(edge.replace(",", ".") for edge in edges)
    label = "" if difficult.lower() in ("1", "true") else clean_label(name)
    return frame._replace(label=label, box=box, view=pose.lower().replace("unspecified", ""))
