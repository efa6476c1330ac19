"""What counts as a request."""

from sayso.core.errors import BadInput

LONGEST = 2000  # characters


def checked(request: str) -> str:
    if not isinstance(request, str):
        raise BadInput(f"the request must be text, not {type(request).__name__}")
    if not request.strip():
        raise BadInput('the request is empty: say what to do, such as "put the red block in the green bowl"')
    if len(request) > LONGEST:
        raise BadInput(f"the request is too long: it has {len(request)} characters, and the limit is {LONGEST}")
    return request.encode(errors="replace").decode().strip()
