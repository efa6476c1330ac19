"""What counts as a request."""

from sayso.core.errors import BadInput

LONGEST = 2000  # characters


def checked(request: str) -> str:
    if not isinstance(request, str):
        raise BadInput(f"the request must be text, not {type(request).__name__}")
    if len(request) > LONGEST:
        raise BadInput(f"the request is too long: it has {len(request)} characters, and the limit is {LONGEST}")
    # Control characters could command a terminal that shows them.
    request = "".join(letter if letter.isprintable() else " " for letter in request).strip()
    if not request:
        raise BadInput('the request is empty: say what to do, such as "put the red block in the green bowl"')
    return request
