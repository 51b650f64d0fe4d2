"""A folder with a folder of text files for each class."""

import re
from pathlib import Path

from ....engine import limits
from ....engine.data.table import Table
from ....engine.errors import UserError
from .checks import SAMPLE, require_rows
from .decoding import decode
from .request import Request
from .unpacking import read_bytes

_LAYOUT = "Name a folder that has one folder of text files for each class."


def read_folder(folder: Path, request: Request) -> Table:
    """When predicting, files outside the subfolders are read too, and each row names its file."""
    source, notes = request.source, []
    try:
        classes, loose = _listing(folder)
        files = [] if request.labelled else [("", path) for path in loose]
        for inner in classes:
            deeper, paths = _listing(inner)
            if deeper:
                raise UserError(f"{source} has folders within folders, as {deeper[0]}. {_LAYOUT}")
            files += [(inner.name, path) for path in paths]
        size = sum(path.stat().st_size for _, path in files)
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}. Check it.") from None
    if not files:
        raise UserError(f"{source} is a folder with no classes in it. {_LAYOUT}")
    require_rows(len(files), source)
    limits.require(size, limits.FILE_BYTES, f"bytes in {source}", SAMPLE)
    if loose and request.labelled:
        notes.append(
            f"Files of {source} that are in no class's folder are skipped: {len(loose):,}, "
            f"such as {loose[0].name!r}. Move them into one to use them."
        )
    texts, encodings = [], []
    for _, path in files:
        decoded = decode(read_bytes(path, str(path)), str(path), request.encoding)
        if "\0" in decoded.text:
            raise UserError(f"{path} is not a text file. Move it out of the folder.")
        texts.append(decoded.text.strip())
        encodings += decoded.notes
    notes += encodings[:1]
    if encodings[1:]:
        notes.append(f"Other files that are not UTF-8: {len(encodings) - 1:,}.")
    columns = {"label": [_printable(label) for label, _ in files]} if classes else {}
    if not request.labelled:
        columns["file"] = [_printable(str(path.relative_to(folder))) for _, path in files]
    return Table(columns | {"text": texts}, source, notes=notes)


def _listing(folder: Path) -> tuple[list[Path], list[Path]]:
    """The folders and the files in one, but no hidden ones. 2.txt comes before 10.txt."""
    hidden = re.compile(r"\..*|__MACOSX|Thumbs\.db|desktop\.ini", re.DOTALL)
    paths = sorted(
        (path for path in folder.iterdir() if not hidden.fullmatch(path.name)),
        key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(20), path.name), path.name),
    )
    return [path for path in paths if path.is_dir()], [path for path in paths if path.is_file()]


def _printable(name: str) -> str:
    """A file's name may hold bytes that are no text."""
    return name.encode(errors="replace").decode()
