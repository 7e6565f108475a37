"""Checks a Word or Excel archive before a library unpacks it."""

import io
import zipfile

from kgreason.errors import InputError
from kgreason.formats.file import MAX_BYTES, InputFile
from kgreason.formats.markup import refusing_entities

_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"


def checked_archive(file: InputFile, max_xml_bytes: int) -> io.BytesIO:
    from defusedxml.ElementTree import iterparse

    if file.data.startswith(_OLD_OR_LOCKED):
        raise InputError(
            f"the file has a password or an old format: save it as {file.suffix} with no password"
        )
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        # zipfile never unpacks more than the size that a member declares.
        members = archive.infolist()
        markup = [m for m in members if m.filename.lower().endswith((".xml", ".rels"))]
        for part, limit in ((markup, max_xml_bytes), (members, MAX_BYTES)):
            if (size := sum(member.file_size for member in part)) > limit:
                raise InputError(
                    f"the archive unpacks to {size // 10**6:,} MB and the limit is "
                    f"{limit // 10**6} MB: split it, or save it as plain text or CSV"
                )
        for member in markup:
            if member.file_size:
                with archive.open(member) as stream, refusing_entities():
                    next(iterparse(stream, ["start"]))  # entities are declared before the root
    return io.BytesIO(file.data)
