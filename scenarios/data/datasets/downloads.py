"""Public data files: taken from STEPGRAD_DATA if there, else downloaded once and checked."""

import hashlib
import os
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ....engine.errors import UserError
from ...builtin import LIBRARY
from ...files.folders import cache_folder
from ...files.paths import write_whole
from ...resources.loader import Progress
from .connection import Connection, DownloadError

HOST = "https://raw.githubusercontent.com"
# Each folder's repository, commit and path there.
ORIGINS = {
    "sarcasm-v2": "soraby/sarcasm2/d14f736803d0720ca7f2df84b9f71b45d5b45777/sarcasm_v2",
    "rt-polarity": "yoonkim/CNN_sentence/23e0e1f7355705bb083043fda05c031b15acb38c",
    "cs221-polarity": "rohitapte/cs221/57c48711860ad2ffe149e7421f877fce33f5d40b/sentiment",
    "tweet-pairs": "ChicagoHAI/HypoGeniC-datasets/3ec6dba19d119ba3cb4ded1c865d97bb749aa55b/retweet",
    "upworthy-pairs": (
        "ChicagoHAI/HypoGeniC-datasets/3ec6dba19d119ba3cb4ded1c865d97bb749aa55b/headline_binary"
    ),
    "optdigits": (
        "logicalapple/cs7641-Supervised-Learning/62f33c6bdb37797a70e2e9180a4c4bd65c11c67a"
    ),
    "penguins": "allisonhorst/palmerpenguins/8957207b78d6ccd1b4654a9dd9c9041b657478ab/inst/extdata",
    "names": "karpathy/makemore/988aa59e4d8fefa526d06f3b453ad116258398d4",
    "tiny-shakespeare": (
        "karpathy/char-rnn/6f9487a6fe5b420b7ca9afb0d7c078e37c1d1b4e/data/tinyshakespeare"
    ),
    "irc-disentanglement": (
        "jkkummerfeld/irc-disentanglement/82ed04f9627a45d0d6f2ec3c8683c88eb408a0d5/data"
    ),
}


class Remote(NamedTuple):
    name: str  # folder/file
    size: int
    sha256: str

    @property
    def url(self) -> str:
        folder, _, rest = self.name.partition("/")
        return f"{HOST}/{ORIGINS[folder]}/{rest}"


def remotes(folder: str) -> list[Remote]:
    rows = (
        line.split("\t") for line in (LIBRARY / "downloads.tsv").read_text("ascii").splitlines()
    )
    return [Remote(n, int(size), digest) for n, size, digest in rows if n.startswith(f"{folder}/")]


def fetch(folder: str, credit: str, progress: Progress) -> dict[str, Path]:
    """Every file of a data set, by its name inside the folder."""
    files = remotes(folder)
    paths = {file: _copy_of(file) for file in files}
    missing = [file for file, path in paths.items() if path is None]
    if missing:
        _download(missing, len(files), f"Downloading {folder}. {credit}", progress)
    return {file.name.partition("/")[2]: path or _cached(file) for file, path in paths.items()}


def _cached(file: Remote) -> Path:
    return cache_folder() / "data" / file.name


def _copy_of(file: Remote) -> Path | None:
    if (own := os.environ.get("STEPGRAD_DATA")) and (path := Path(own) / file.name).is_file():
        if not _intact(path.read_bytes(), file):
            raise UserError(f"{path} is not the published file. Replace it from {file.url}")
        return path
    path = _cached(file)
    return path if path.is_file() and _intact(path.read_bytes(), file) else None


def _intact(content: bytes, file: Remote) -> bool:
    return hashlib.sha256(content).hexdigest() == file.sha256


def _download(missing: list[Remote], count: int, what: str, progress: Progress) -> None:
    """Each file is kept as soon as it is whole, so that a later attempt goes on from there."""
    done, total = 0, sum(file.size for file in missing)

    def report(received: int) -> None:
        progress(what, min(done + received, total), total)

    with closing(Connection(progress)) as connection:
        for number, file in enumerate(missing):
            try:
                _cached(file).parent.mkdir(parents=True, exist_ok=True)
                content = connection.get(file.url, file.size, report)
                if not _intact(content, file):
                    raise DownloadError("it does not match its published hash", temporary=False)
            except OSError as error:
                raise UserError(f"Cannot write in {cache_folder()}: {error.strerror}.") from None
            except DownloadError as error:
                raise UserError(_advice(file, error, len(missing) - number, count)) from None
            write_whole(_cached(file), content)
            done += file.size


def _advice(file: Remote, error: DownloadError, missing: int, count: int) -> str:
    kept = f"{count - missing} of its {count} files are here, and a rerun resumes from there."
    lines = [f"Cannot download {file.name}: {error}."]
    if error.temporary:
        lines.append(f"Run the same command again later. {kept if count > 1 else ''}".rstrip())
        lines.append(f"Or get it from {file.url}")
    else:
        lines.append(f"Trying again is unlikely to help. Find a copy of {file.url}")
    lines.append(f"and put it at {_cached(file)}")
    lines.append(f"or at {file.name} in the folder that STEPGRAD_DATA names.")
    if count > 1 and not error.temporary:
        lines.append(kept)
    return "\n".join(lines)
