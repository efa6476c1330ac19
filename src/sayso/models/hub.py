"""Finding a model's files."""

import sys
from pathlib import Path

from sayso.core.errors import BadInput

LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
VISION_MODEL = "google/siglip-base-patch16-224"
MEANING_MODEL = "sentence-transformers/all-mpnet-base-v2"
CAPTION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
_FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]
_EXTRA_FILES = {VISION_MODEL: ["spiece.model"]}


def fetch(name: str) -> Path:
    """A hub model's folder. The first use downloads it, with a progress bar; later uses need no network."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    for file in _FILES + _EXTRA_FILES.get(name, []):
        if not isinstance(path := try_to_load_from_cache(name, file), str):
            try:
                size = get_hf_file_metadata(hf_hub_url(name, file)).size or 0  # fails at once; a download would retry
                if size > 10**7:
                    print(f"Downloading {name} ({size / 10**6:.0f} MB), once only.", file=sys.stderr)
                path = hf_hub_download(name, file)
            except Exception as error:  # the hub, its HTTP client and the disk share no exception
                cause = error.__cause__ or error
                raise BadInput(
                    f"could not download the model {name} from huggingface.co. The first run needs a network "
                    f"connection; later runs work offline. ({type(cause).__name__}: {cause})"
                ) from error
    return Path(str(path)).parent
