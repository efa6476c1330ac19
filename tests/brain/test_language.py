import contextlib

import llguidance
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.lark import from_lark
from lark import Lark, LarkError

from sayso.brain.language import GRAMMAR, Clause, Selector, Step, parse
from sayso.brain.planner import Situation
from sayso.brain.planners import planner_for
from sayso.models.sources import find_source


def test_a_plan_parses_to_its_meaning():
    red, bowl = Selector("the", "dark red", "block"), Selector("a", None, "bowl")
    assert parse("put [2 block, except [the dark red: block]] left of [a bowl] by 4 inch\ntake [it]") == [
        Step(
            "put",
            None,
            (Selector(2, None, "block", (Clause(("except",), (red,)),)),),
            Clause(("left of",), (bowl,), 0.1016),
        ),
        Step("take", None, (Selector("it"),)),
    ]


@given(from_lark(Lark(GRAMMAR), explicit={"WORDS": st.sampled_from([" red", " soup can", " in", " the"])}))
def test_whatever_the_grammar_allows_parses_to_one_step_a_line(plan):
    assert len(parse(plan)) == len(plan.split("\n"))


@given(st.text(max_size=30))
def test_other_text_is_no_plan(text):
    with contextlib.suppress(LarkError):
        assert parse(text)[0].verb == text.lower().split()[0]


def test_the_decoder_reads_the_same_grammar():
    assert llguidance.LLMatcher.validate_grammar(GRAMMAR) == ""


@pytest.mark.parametrize(
    ("request_", "plan"),
    [
        (
            "Put every block but the red one in the green bowl.",
            "put [all block, except [the red: block]] in [the green: bowl]",
        ),
        ("move the xylophone to the top left corner", "put [the xylophone] at far left corner"),
        ("the pink block goes on the blue block, then stack the rest", None),
        ("wibble grok snarf", "unclear"),
    ],
)
def test_the_shipped_planner_writes_plans(request_, plan):
    steps = next(planner_for(find_source(None)).readings(request_, Situation("", [], None, lambda: None))).steps
    assert all(0 < step.say <= 1 for step in steps)
    assert [step.text for step in steps] == [plan] if plan else [step.verb for step in steps] == ["put", "stack"]
