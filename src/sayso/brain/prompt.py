"""How a request is shown to the LLM, in training and in use alike."""

import unicodedata


def prompt_for(request: str) -> str:
    words = unicodedata.normalize("NFKC", request).replace("’", "'").lower().split()
    return f"Say: {' '.join(words)}\nPlan:\n"
