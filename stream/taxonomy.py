"""Opens WordNet for concept counting. It is never downloaded here, and nltk, which is slow to import, is not used."""

import mmap
import os
import sys
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from operators.lin.concepts import Concepts
from operators.lin.taxonomy import Taxonomy
from state.errors import TopicwireError
from stream import wordnet

OFF = "Concepts are off, as WordNet is not on this machine; `python -m stream.wordnet` fetches it."


def find_concepts() -> Concepts | None:
    """From the first readable copy, in the places where nltk would look."""
    for place in _places():
        try:
            if place.exists():
                return _open(place)
        except (OSError, ValueError, KeyError, zipfile.BadZipFile):
            continue
    return None


def require_concepts() -> Concepts:
    if concepts := find_concepts():
        return concepts
    raise TopicwireError(OFF)


def _places() -> Iterator[Path]:
    given = [Path(folder) for folder in os.environ.get("NLTK_DATA", "").split(os.pathsep) if folder]
    prefixes = [Path(prefix, part) for prefix in (sys.prefix, "/usr", "/usr/local") for part in ("share", "lib")]
    usual = [base / "nltk_data" for base in (Path.home(), Path(sys.prefix), *prefixes)]
    for folder in (*given, *usual, wordnet._own_folder()):
        yield Path(folder, "corpora", "wordnet")
        yield Path(folder, "corpora", "wordnet.zip")
    yield from wordnet.SYSTEM_FOLDERS


@cache
def _open(place: Path) -> Concepts:
    def mapped(name: str) -> mmap.mmap:
        with (place / name).open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    if place.is_dir():
        return Concepts(Taxonomy(mapped))
    with zipfile.ZipFile(place) as archive:
        return Concepts(Taxonomy(lambda name: archive.read(f"wordnet/{name}")))
