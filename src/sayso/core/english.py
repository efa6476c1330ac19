"""A little English."""

import re


def _heads(phrase: str) -> set[str]:
    """The words that say what it is: "pen" for "red pen with a cap"; "bar" and "soap" for "bar of soap"."""
    bare = re.split(r" (?:to|for|with|without|that|like|in|on|from|than) ", phrase)[0]
    return {part.split()[-1] for part in bare.split(" of ") if part.strip()}


def says_no_less(phrase: str, name: str) -> bool:
    """Whether it is the name, with or without detail: "wooden desk" for "desk", but not "desk lamp"."""
    return set(name.split()) <= set(phrase.split()) and bool(_heads(name) & _heads(phrase))


def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    if head.endswith(("knife", "shelf", "loaf", "leaf", "scarf")):
        return f"{head.removesuffix('e')[:-1]}ves{of}{rest}"
    if head.endswith("y") and head[-2:-1] not in "aeiou":
        return f"{head[:-1]}ies{of}{rest}"
    return f"{head}{'es' if head.endswith(('s', 'x', 'sh', 'ch')) else 's'}{of}{rest}"
