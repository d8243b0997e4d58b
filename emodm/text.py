"""Opening the files that users hand in, and comparing and listing the names that they type."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from charset_normalizer import from_bytes

from emodm.errors import EmodmError

ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]
"""What editors and spreadsheets save."""

_ANY_MESS = 10
"""charset-normalizer's limit on odd-looking text, set out of reach: a table is not prose."""


def require_file(path: str | Path, megabytes: int) -> Path:
    """Refuse a file that is absent or past a limit on size, before any of it is read."""
    path = Path(path)
    if not path.is_file():
        raise EmodmError(f"{path}: {'is a folder' if path.is_dir() else 'no such file'}")
    if (size := path.stat().st_size / 1e6) > megabytes:
        raise EmodmError(f"{path}: {size:.0f} MB is past the limit of {megabytes} MB")
    return path


def read_text(path: str | Path, megabytes: int) -> str:
    """A file's text, in whichever of `ENCODINGS` fits it."""
    content = require_file(path, megabytes).read_bytes()
    text = from_bytes(content, cp_isolation=ENCODINGS, threshold=_ANY_MESS).best()
    if text is None:
        raise EmodmError(f"{path}: not a text file; save it as UTF-8")
    return str(text)


def name_key(name: object) -> str:
    """What is left of a name without its case and spacing. Equal keys mean the same name."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", str(name)).strip().casefold())


def listed(names: Sequence[str], most: int = 6) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return "; ".join(names[:most]) + more
