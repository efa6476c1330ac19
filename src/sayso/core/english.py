"""A little English."""


def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    if head.endswith(("knife", "shelf", "loaf", "leaf", "scarf")):
        return f"{head.removesuffix('e')[:-1]}ves{of}{rest}"
    if head.endswith("y") and head[-2:-1] not in "aeiou":
        return f"{head[:-1]}ies{of}{rest}"
    return f"{head}{'es' if head.endswith(('s', 'x', 'sh', 'ch')) else 's'}{of}{rest}"
