"""Files in and out. A format is one module and one line in `READERS` or `WRITERS`."""

from kgreason.formats.file import Found
from kgreason.formats.reading import READERS, read_bytes, read_documents, read_rows
from kgreason.formats.writing import WRITERS, Written, write

__all__ = [
    "READERS",
    "WRITERS",
    "Found",
    "Written",
    "read_bytes",
    "read_documents",
    "read_rows",
    "write",
]
