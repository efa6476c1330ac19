import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.lark import from_lark
from lark import Lark

from sayso import Simulation
from sayso.brain.agenda import draw_up, grounder_for
from sayso.brain.answers import about_scene
from sayso.brain.halt import Halt
from sayso.brain.language import GRAMMAR, parse
from sayso.envs.world import World, WorldObject
from sayso.perception.eyes import Eyes

LAYOUT = {
    "red block": (0.35, 0.25),
    "blue block": (0.5, 0.1),
    "yellow block": (0.5, 0.1),
    "green block": (0.65, -0.05),
    "red bowl": (0.38, -0.2),
    "blue bowl": (0.62, -0.22),
    "pink block": (0.62, -0.22),
}


@pytest.fixture(scope="module")
def grounder():
    objects = [
        WorldObject(id=name, shape=name.split()[1], color=name.split()[0], position=at) for name, at in LAYOUT.items()
    ]
    with Simulation(World(objects=tuple(objects))) as sim:
        eyes = Eyes(sim.robot)
        scene = eyes.look()
    return lambda: grounder_for(scene, eyes.namer)


def answer(step, grounder):
    return about_scene(step, grounder, lambda thing: "It looks fine.")


def claims(plan, grounder):
    return [
        [f"{grounder.scene[goal.thing].name} {goal.words}" for goal in goals]
        for goals in draw_up(parse(plan), grounder).rounds
    ]


@pytest.mark.parametrize(
    ("selector", "meant"),
    [
        ("the crimson: cube", "red block"),
        ("the block, 1 from left", "red block"),
        ("the block, 2 from right", "green block"),
        ("the block, under [the yellow: block]", "blue block"),
        ("the block, in [a bowl]", "pink block"),
        ("the block, nearest robot", "red block"),
        ("the block, farthest [the blue: bowl]", "red block"),
        ("the block, like [the bowl, empty]", "red block"),
        ("the block, highest", "yellow block"),
        ("the bowl, back of [the red: bowl]", "blue bowl"),
        ("all block, except [all warm: block] [the blue: block] [the purple: block]", "green block"),
    ],
)
def test_a_selector_finds_what_it_describes(grounder, selector, meant):
    assert [thing.name for thing in grounder().select(parse(f"take [{selector}]")[0].things[0])] == [meant]


@pytest.mark.parametrize(
    ("plan", "rounds"),
    [
        (
            "stack any [the red: block, top] [the pink: block, bottom] [the green: block]",
            [["green block on the pink block", "red block on the green block"]],
        ),
        ("put [the red: block] under [the green: block]", [["green block on the red block"]]),
        ("put [the block, 1 from right] on [the block, 2 from right]", [["pink block on the green block"]]),
        ("put [the red: block] at farthest corner from [the red: bowl]", [["red block at the far left corner"]]),
        (
            "put [the red: block] in [the red: bowl]\nput [it] at middle",
            [["red block in the red bowl"], ["red block at the middle"]],
        ),
        ("put [all block] in [matching bowl]", [["red block in the red bowl", "blue block in the blue bowl"]]),
        ("put [the red: block] in [mismatched bowl]", [["red block in the blue bowl"]]),
    ],
)
def test_a_plan_becomes_goals(grounder, plan, rounds):
    assert claims(plan, grounder()) == rounds


@pytest.mark.parametrize(
    ("plan", "status", "words"),
    [
        ("put [the red: block] in [the bowl]", "asked", "the red bowl or the blue bowl"),
        ("put [the red: block] at middle\nput [the purple: block] at middle", "failed", "any purple block"),
        ("put [9 block] at middle", "failed", "only 5"),
        ("put [all block] at different corners", "failed", "only 4 corners"),
        ("put [the red: block] in [the green: block]", "failed", "no opening"),
        ("put [the red: block] on [the red: block]", "failed", "itself"),
    ],
)
def test_a_plan_that_does_not_fit_the_scene_says_why(grounder, plan, status, words):
    with pytest.raises(Halt, match=words) as caught:
        claims(plan, grounder())
    assert caught.value.result.status == status


def test_questions_are_answered_from_the_scene(grounder):
    assert answer(parse("count [all block]")[0], grounder()) == "I count 5 blocks."
    assert answer(parse("find [the pink: block]")[0], grounder()) == "The pink block is in the blue bowl."


@given(from_lark(Lark(GRAMMAR), explicit={"WORDS": st.sampled_from([" red", " block", " bowl", " thing"])}))
def test_any_plan_gives_goals_or_a_reply(grounder, plan):
    ground = grounder()
    try:
        agenda = draw_up(parse(plan), ground)
        asked = [step for step in agenda.questions if step.verb in ("count", "find", "check", "name", "colour", "look")]
        assert all(answer(step, ground) for step in asked)
    except Halt as halt:
        assert halt.result.reply
        return
    for goal in (goal for goals in agenda.rounds for goal in goals):
        destination = goal.destination(ground.scene, 0)
        assert destination is None or np.isfinite(destination.region.best).all()
