"""Downloads a dump into the cache. A download that breaks off goes on from where it stopped."""

import hashlib
import logging
import re
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from string import punctuation
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

from filelock import FileLock

from kgreason.errors import InputError
from kgreason.runtime.cache import cache_root
from kgreason.runtime.progress import meter

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 60


def shown(address: str) -> str:
    """Without a login or a query, which may hold a secret."""
    return re.sub(r"(?<=://)[^/]*@|[?#].*", "", address)


def download(address: str) -> Path:
    """The file, in a folder of its own."""
    folder = cache_root() / f"download-{hashlib.sha256(address.encode()).hexdigest()[:12]}"
    path = folder / (Path(shown(address)).name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            if not path.exists():
                _fetch(address, folder / ".partial", folder / ".version")
                (folder / ".partial").rename(path)
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", None) or type(error).__name__
        raise InputError(
            f"cannot download {shown(address)} ({cause}): "
            "run it again to resume, or get the file yourself and give its path"
        ) from error
    return path


def _fetch(address: str, partial: Path, version: Path) -> None:
    headers = {"User-Agent": "kgreason"}
    if partial.exists():
        headers["Range"] = f"bytes={partial.stat().st_size}-"
        if version.exists() and (validator := version.read_text()):
            headers["If-Range"] = validator  # a file that has changed is sent whole
    try:
        reply = urlopen(
            Request(quote(address, punctuation), headers=headers), timeout=TIMEOUT_SECONDS
        )
    except HTTPError as error:
        if error.code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE or not partial.exists():
            raise
        partial.unlink()
        return _fetch(address, partial, version)
    with reply, partial.open("ab" if reply.status == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
        version.write_text(reply.headers["ETag"] or reply.headers["Last-Modified"] or "")
        total = file.tell() + int(reply.headers["Content-Length"] or 0)
        log.info("Downloading %s (%s MB).", shown(address), f"{total / 1e6:,.0f}" if total else "?")
        advance = meter(total, "Downloading")
        while data := reply.read1(1 << 20):
            file.write(data)
            advance(file.tell())
        if file.tell() < total:
            raise OSError("the connection broke off")
    return None
