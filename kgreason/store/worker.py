"""Runs a user's query in a process that can be killed: the engine's own time limit is not kept."""

import json
import logging
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from kgreason.errors import QueryError

log = logging.getLogger(__name__)

Row = dict[str, Any]


class QueryWorker:
    """Sends one JSON line for each query, and reads messages until the rows or an error come."""

    def __init__(self, store_folder: Path) -> None:
        self._command = [sys.executable, "-P", "-m", "kgreason.store.view", str(store_folder)]
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def run(self, query: str, parameters: Mapping[str, Any], timeout: float) -> list[Row]:
        request = json.dumps({"query": query, "parameters": dict(parameters)})
        with self._lock:
            try:
                reply = self._exchange(request, timeout)
            except BaseException:
                self.stop()  # or the next query would read this one's reply
                raise
        if "error" in reply:
            raise QueryError(reply["error"])
        rows: list[Row] = reply["rows"]
        return rows

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()

    def _exchange(self, request: str, timeout: float) -> Row:
        if not self._process or self._process.poll() is not None:
            self.stop()
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        process = self._process
        assert process.stdin
        assert process.stdout
        process.stdin.write(request.encode() + b"\n")
        process.stdin.flush()
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            process.kill()

        alarm = threading.Timer(timeout, expire)
        try:
            while (line := process.stdout.readline()).endswith(b"\n"):
                message: Row = json.loads(line)
                if "started" in message:  # building the view does not count against the query
                    alarm.start()
                elif "note" in message:
                    log.warning("%s", message["note"])
                else:
                    return message
        finally:
            alarm.cancel()
        if expired.is_set():
            raise QueryError(f"the query ran over {timeout:g} s: narrow it, or raise the timeout")
        raise QueryError("the query engine stopped, perhaps for lack of memory: narrow the query")
