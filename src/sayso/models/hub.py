"""Finding a model's files."""

import sys
from pathlib import Path

from sayso.core.errors import BadInput
from sayso.core.files import cache_folder

LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
VISION_MODEL = "google/siglip-base-patch16-224"
CAPTION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
DETECTOR, SEGMENTER = "google/owlvit-base-patch32", "facebook/sam-vit-base"
_TOKENS = ["tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]
_EXTRA_FILES = {
    VISION_MODEL: [*_TOKENS, "spiece.model"],
    DETECTOR: ["vocab.json", "merges.txt", *_TOKENS[1:]],
    SEGMENTER: [],
}


def fetch(name: str) -> Path:
    """A hub model's folder. The first use downloads it, with a progress bar; later uses need no network."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    for file in ["config.json", "model.safetensors", *_EXTRA_FILES.get(name, _TOKENS)]:
        if not isinstance(path := try_to_load_from_cache(name, file), str):
            try:
                size = get_hf_file_metadata(hf_hub_url(name, file)).size or 0  # fails at once; a download would retry
                if size > 10**7:
                    print(f"Downloading {name} ({size / 10**6:.0f} MB), once only.", file=sys.stderr)
                path = hf_hub_download(name, file)
            except Exception as error:  # the hub, its HTTP client and the disk share no exception
                raise _unavailable(name, error) from error
    return Path(str(path)).parent


def fetch_any(name: str) -> Path:
    """As `fetch`, for a language model whose files are not known beforehand. It takes no code and no pickle."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, snapshot_download, try_to_load_from_cache

    config, wanted = try_to_load_from_cache(name, "config.json"), ["*.json", "*.jinja", "*.model", "*.safetensors"]
    if isinstance(config, str) and _fetched(folder := Path(config).parent).exists():
        return folder
    try:
        get_hf_file_metadata(hf_hub_url(name, "config.json"))  # fails at once; a download would retry
        folder = Path(snapshot_download(name, allow_patterns=wanted, ignore_patterns=["*/*"]))
    except Exception as error:
        raise _unavailable(name, error) from error
    if not any(folder.glob("*.safetensors")):
        raise BadInput(f"the model {name} has no safetensors weights, and other kinds are not safe to load")
    _fetched(folder).touch()
    return folder


def _fetched(folder: Path) -> Path:
    """The mark of a download that was finished."""
    return cache_folder("fetched") / f"{folder.name}-{folder.stat().st_ino}"


def _unavailable(name: str, error: Exception) -> BadInput:
    cause = error.__cause__ or error
    return BadInput(
        f"could not download the model {name} from huggingface.co. Check its name. The first run needs a network "
        f"connection; later runs work offline. ({type(cause).__name__}: {' '.join(str(cause).split())[:200]})"
    )
