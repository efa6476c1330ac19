"""Finding a model's files, and the number type to run it in."""

import os
from pathlib import Path

from sayso.core.errors import BadInput

LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
VISION_MODEL = "google/siglip-base-patch16-224"
_FILES = ["*.json", "*.safetensors", "*.model", "merges.txt"]


def fetch(name: str) -> Path:
    """A hub model's folder. The first use downloads it, with a progress bar; later uses need no network."""
    from huggingface_hub import snapshot_download

    from sayso.core.files import cache_folder, write_whole

    # The hub's cache alone cannot tell a finished download from one that was cut short.
    receipt = cache_folder("downloads") / name.replace("/", "--")
    cache = os.environ.get("HF_HUB_CACHE") or os.environ.get("HF_HOME") or ""
    if receipt.exists():
        known_cache, folder = receipt.read_text(encoding="utf-8").split("\n")
        if known_cache == cache and Path(folder, "config.json").exists():
            return Path(folder)
    try:
        folder = snapshot_download(name, allow_patterns=_FILES, ignore_patterns=["*/*"])
    except Exception as error:
        raise BadInput(f"could not download {name!r} from huggingface.co: {error}") from error
    write_whole(receipt, f"{cache}\n{folder}".encode())
    return Path(folder)
