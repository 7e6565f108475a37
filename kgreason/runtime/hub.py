"""Gets a base model's files, from the Hugging Face hub or the user's folder, and checks them."""

import hashlib
import logging
import os
import tomllib
from pathlib import Path
from typing import Any

from kgreason.errors import ModelError

log = logging.getLogger(__name__)


def base_folder(base: str) -> Path:
    """The folder with the base's `config.json`, `tokenizer.json` and `model.safetensors`."""
    entry = tomllib.loads(Path(__file__).with_name("bases.toml").read_text("utf-8"))[base]
    if own := os.environ.get("KGREASON_MODELS"):
        folder = Path(own) / base
    else:
        folder = _download(base, entry)
    for name, expected in entry["files"].items():
        path = folder / name
        if not path.is_file():
            raise ModelError(f"{path} is missing: copy it from huggingface.co/{base}")
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != expected["sha256"]:
                raise ModelError(
                    f"{path.resolve()} is damaged or is not {name} of {base}: "
                    "delete it and run again"
                )
    return folder


def _download(base: str, entry: dict[str, Any]) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision, files = entry["revision"], entry["files"]
    paths = {name: try_to_load_from_cache(base, name, revision=revision) for name in files}
    missing = [name for name, path in paths.items() if not isinstance(path, str)]
    if missing:
        megabytes = sum(files[name]["bytes"] for name in missing) / 1e6
        log.info("Downloading %s (%s MB) from huggingface.co, once.", base, f"{megabytes:,.0f}")
    for name in missing:
        try:
            paths[name] = hf_hub_download(base, name, revision=revision)
        except Exception as error:  # the hub client's errors share no base class
            raise ModelError(
                f"cannot download {base} ({type(error).__name__}): check the connection to "
                "huggingface.co and the free disk space, or set KGREASON_MODELS to a folder "
                f"that holds {base}"
            ) from error
    return Path(str(paths["config.json"])).parent
