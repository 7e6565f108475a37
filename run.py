#!/usr/bin/env python3
"""Runs kgreason from a clone, after installing what it needs into `.venv`.

python3 run.py analyze FILE   or any other kgreason command
python3 run.py test           the tests; further arguments go to pytest
python3 run.py lint           ruff, mypy and import-linter
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
EXTRAS = {"test": "[test]", "lint": "[test]", "train": "[train]"}
LINTERS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def install(extra: str) -> None:
    """Does nothing if the same pins were installed before, so that later runs work offline."""
    constraints = ROOT / "constraints.txt"
    pins = bytes(ROOT) + constraints.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(pins).hexdigest()[:12]}"
    if any(Path(f"{stamp}{installed}").exists() for installed in (extra, "[test]")):
        return
    size = "7 GB, most of it torch" if extra else "1 GB"
    print(f"Installing kgreason's packages into {ENVIRONMENT} (about {size}).", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--disable-pip-version-check"]
    if subprocess.call(
        [*pip, "-c", constraints.name, "-e", f".{extra}"], cwd=ROOT, stdout=sys.stderr
    ):
        sys.exit("The install failed: check the connection and the free space, and run it again.")
    Path(f"{stamp}{extra}").touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this file is what an older Python would run)
        sys.exit("kgreason needs Python 3.11 or newer.")
    command = arguments[0] if arguments else ""
    with open(__file__) as lock:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)  # two first runs at once install one after the other
        install(EXTRAS.get(command, ""))
    if command == "lint":
        return max(subprocess.call([PROGRAMS / name, *rest], cwd=ROOT) for name, *rest in LINTERS)
    if command == "test":
        return subprocess.call([PROGRAMS / "pytest", *arguments[1:]], cwd=ROOT)
    program = str(PROGRAMS / "kgreason")
    if os.name == "posix":
        os.execv(program, [program, *arguments])  # so that signals reach kgreason itself
    return subprocess.call([program, *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
