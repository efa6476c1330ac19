import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso import BadInput
from sayso.bodies.cases import read_case

GOOD = {"request": "bring me the pen", "at": "user", "places": {"desk": ["pen"], "user": [], "gripper": []}}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        (b"{", "not JSON"),
        (b"[]", "object"),
        (b"[" * 100_000, "recursion"),
        ('{"request": "caf\xe9"}'.encode("latin-1"), "UTF-8"),
        (b'{"request": "a", "places": {"desk": [], "desk": ["pen"]}}', "'desk' is given twice"),
        ({"places": {"Desk": [], "desk": []}}, "'desk' is given twice"),
        ({"request": " "}, "empty"),
        ({"request": 3}, "request"),
        ({"at": "dsek"}, "did you mean 'desk'"),
        ({"at": "gripper"}, "unknown place"),
        ({"places": {"desk": "pen"}}, "places.desk"),
        ({"places": {"desk": [""]}}, "places.desk.0"),
        ({"places": {"gripper": ["pen", "mug"]}}, "one thing"),
        ({"places": {"desk": ["pen"] * 2000}}, "limit is 2000"),
    ],
)
def test_a_malformed_line_names_its_fault(line, named):
    with pytest.raises(BadInput, match=named):
        read_case(line if isinstance(line, bytes) else json.dumps(GOOD | line).encode())


def test_a_byte_order_mark_a_windows_line_end_and_unknown_keys_change_nothing():
    plain = read_case(json.dumps(GOOD).encode())
    assert read_case((json.dumps(GOOD | {"note": 1}) + "\r\n").encode("utf-8-sig")) == plain


@given(st.dictionaries(st.sampled_from(["request", "at", "places"]), JSON))
def test_any_json_is_a_case_or_bad_input(changes):
    try:
        assert read_case(json.dumps(GOOD | changes).encode()).request
    except BadInput as error:
        assert str(error)
