"""Runs users' queries in a process that can be killed: neither engine keeps a time limit."""

import json
import logging
import os
import shutil
import subprocess
import sys
import threading
import uuid
import weakref
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from kgreason.errors import QueryError, StoreError
from kgreason.store.guards import result_limit

log = logging.getLogger(__name__)

# In a store's views folder. All that holds documents' text is under the first.
DOCUMENTS = "query-documents"
CHECKPOINTS = f"{DOCUMENTS}/checkpoints"
ATTEMPTS = 3


def discard_views(views_folder: Path) -> None:
    """Also takes the copies that processes are working on. They notice, and start again."""
    with suppress(OSError):  # moved first, so that none of them adds a file meanwhile
        (views_folder / DOCUMENTS).rename(views_folder / f"{DOCUMENTS}-{uuid.uuid4().hex}")
    for folder in views_folder.glob(f"{DOCUMENTS}*"):
        shutil.rmtree(folder, ignore_errors=True)


class QueryWorker:
    def __init__(self, language: str, uri: str, views_folder: Path) -> None:
        self._arguments = language, uri, views_folder
        self._views_folder = views_folder
        self._child: _Child | None = None
        self._lock = threading.Lock()

    def run(
        self, timeout: float, query: str, parameters: Mapping[str, Any] | None = None, **more: str
    ) -> Any:
        request = {"query": query, "parameters": dict(parameters or {}), **more}
        try:
            line = json.dumps({"request": request, "limit": result_limit.get()})
        except (TypeError, ValueError) as error:
            raise QueryError(f"parameters must be JSON values ({error})") from error
        with self._lock:
            for _ in range(ATTEMPTS):
                reply = self._attempt(line, timeout)
                if "result" in reply:
                    return reply["result"]
                if "refusal" in reply:
                    raise QueryError(reply["refusal"])
                self.stop()  # its copy may be half changed
                if "failure" in reply:
                    shutil.rmtree(self._views_folder / CHECKPOINTS, ignore_errors=True)
        raise StoreError(
            reply.get("error")
            or f"the query view failed ({reply['failure']}): check for free memory and disk space, "
            f"or delete {self._views_folder}, which is rebuilt"
        )

    def stop(self) -> None:
        if child := self._child:
            self._child = None
            child.stop()

    def _attempt(self, line: str, timeout: float) -> dict[str, Any]:
        try:
            while True:
                if not (child := self._child) or child.has_ended() or child.was_discarded():
                    self.stop()
                    child = self._child = _Child(*self._arguments)
                reply = child.exchange(line, timeout)
                if self._child is not child:
                    raise StoreError("the store was closed while a query was running")
                if "result" in reply or not child.was_discarded():
                    return reply
        except OSError as error:
            return {"failure": str(error)}
        except BaseException:
            self.stop()  # or the next query would read this one's reply
            raise


class _Child:
    """A process of `answering`, and its scratch folder. Messages are lines of JSON."""

    def __init__(self, language: str, uri: str, views_folder: Path) -> None:
        (views_folder / DOCUMENTS).mkdir(0o700, parents=True, exist_ok=True)
        self._scratch = mkdtemp(prefix="scratch-", dir=views_folder / DOCUMENTS)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "kgreason.store.answering", language, uri, self._scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"TMPDIR": self._scratch},
        )
        self.stop = weakref.finalize(self, _end, self._process, self._scratch)

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def was_discarded(self) -> bool:
        return not os.path.isdir(self._scratch)

    def exchange(self, request: str, timeout: float) -> dict[str, Any]:
        process = self._process
        assert process.stdin
        assert process.stdout
        process.stdin.write(request.encode() + b"\n")
        process.stdin.flush()
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            process.kill()

        timed, alarm = False, threading.Timer(timeout, expire)
        try:
            while (line := process.stdout.readline()).endswith(b"\n"):
                message: dict[str, Any] = json.loads(line)
                if "note" in message:
                    log.warning("%s", message["note"])
                elif "timed" not in message:
                    return message
                elif timed := message["timed"]:  # building a view does not count against a query
                    alarm = threading.Timer(timeout, expire)
                    alarm.start()
                else:
                    alarm.cancel()
        finally:
            alarm.cancel()
        if expired.is_set():
            raise QueryError(f"the query ran over {timeout:g} s: narrow it, or raise the timeout")
        if timed:
            raise QueryError("the query engine stopped, perhaps for lack of memory: narrow it")
        return {"failure": f"its process ended with status {process.wait()}"}


def _end(process: "subprocess.Popen[bytes]", scratch: str) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()
    shutil.rmtree(scratch, ignore_errors=True)
