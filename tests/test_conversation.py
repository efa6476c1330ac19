import pytest

from sayso import Agent
from sayso.envs import judging as judge
from sayso.models.captions import caption_model

TABLE = (("red block", 0.4, 0.2), ("blue block", 0.6, 0.2), ("green bowl", 0.4, -0.15), ("pink bowl", 0.62, -0.1))
TOWER = (("red block", 0.5, 0.1), ("blue block", 0.5, 0.1), ("yellow block", 0.5, 0.1))


def test_an_answer_the_same_again_and_two_undos(table, where):
    sim = table(*TABLE)
    agent, start = Agent(sim.robot), where(sim)
    assert agent.do("put the red block in the bowl").reply.count(" bowl") == 3
    assert agent.do("the green one").status == "done"
    assert agent.do("do the same with the blue one").status == "done"
    assert all(judge.inside(where(sim)[name], start["green bowl"]) for name in ("red block", "blue block"))
    assert agent.do("undo that").status == "done"
    assert judge.apart(where(sim)["blue block"], start["blue block"]) < 0.03
    assert judge.inside(where(sim)["red block"], start["green bowl"])
    assert agent.do("undo").status == "done"
    assert all(judge.apart(where(sim)[name], start[name]) < 0.03 for name in start)
    assert agent.do("undo").status == "failed"


def test_a_correction_takes_back_the_wrong_move(table, where):
    sim = table(*TABLE)
    agent, start = Agent(sim.robot), where(sim)
    agent.do("put the red block in the pink bowl")
    assert agent.do("no, I meant the blue one").status == "done"
    assert judge.apart(where(sim)["red block"], start["red block"]) < 0.03
    assert judge.inside(where(sim)["blue block"], start["pink bowl"])


def test_undo_restores_what_was_set_aside_too(table, where):
    sim = table(*TOWER[:2], TABLE[2])
    agent, start = Agent(sim.robot), where(sim)
    assert [agent.do(request).status for request in ("put the red block in the bowl", "undo that")] == ["done"] * 2
    assert judge.on(where(sim)["blue block"], where(sim)["red block"])
    assert judge.apart(where(sim)["red block"], start["red block"]) < 0.03


def test_questions_are_answered_from_what_it_saw_and_did_without_moving(table):
    sim = table(*TABLE, ("yellow block", 0.4, -0.15))
    agent = Agent(sim.robot)
    answers = {
        "how many blocks are there?": "3 blocks",
        "where is the yellow block?": "in the green bowl",
        "what colour is it?": "yellow",
        "what is in the green bowl?": "The yellow block.",
        "is there a red block?": "Yes.",
        "is the red block in the green bowl?": "No.",
        "is there a banana?": "No.",
        "what are you holding?": "not holding",
    }
    for question, answer in answers.items():
        result = agent.do(question)
        assert result.status == "done" and answer in result.reply, (question, result)
    assert agent.do("put the purple block in the green bowl").status == "failed"
    assert "can't see any purple block" in agent.do("why did you stop?").reply
    assert sim.time == 0


def test_only_a_question_about_looks_loads_the_generative_model(table):
    caption_model.cache_clear()
    agent = Agent(table(("banana", 0.5, 0.1), TABLE[2]).robot)
    agent.do("where is the banana?")
    assert caption_model.cache_info().currsize == 0
    result = agent.do("what shape is the banana?")
    assert result.status == "done" and "vision model" in result.reply and caption_model.cache_info().currsize == 1
    caption_model.cache_clear()


def test_a_thing_is_found_by_its_use(table, where):
    sim = table(("hammer", 0.4, 0.2), ("banana", 0.62, 0.15), TABLE[2])
    assert Agent(sim.robot).do("put something to eat in the bowl").status == "done"
    assert judge.inside(where(sim)["banana"], where(sim)["green bowl"])


@pytest.mark.parametrize("reasoning", ["auto", "once", "react", "search"])
def test_each_way_to_reason_reverses_a_tower(table, where, reasoning):
    sim, events = table(*TOWER), []
    result = Agent(sim.robot, reasoning=reasoning, listeners=[events.append]).do("reverse the tower")
    at, kinds = where(sim), [event.kind for event in events]
    assert result.status == "done"
    assert judge.on(at["red block"], at["blue block"]) and judge.on(at["blue block"], at["yellow block"])
    assert kinds.count("check") == (1 if reasoning == "once" else kinds.count("outcome"))
    assert ("thought" in kinds) == (reasoning in ("react", "search"))


def test_the_default_searches_when_the_greedy_step_is_infeasible(table):
    events = []
    Agent(table(*TOWER, TABLE[2]).robot, listeners=[events.append]).do("put the red block in the bowl")
    thought = next(event.data["text"] for event in events if event.kind == "thought")
    assert thought.index("yellow block") < thought.index("blue block") < thought.index("red block in the green bowl")


def test_planning_once_claims_nothing_that_it_has_not_seen(table, where):
    sim = table(*TABLE[:3])

    def take_it_out_again(event):
        if event.kind == "outcome":
            sim.move_object("red block", (0.4, 0.2, 0.02))

    result = Agent(sim.robot, reasoning="once", listeners=[take_it_out_again]).do("put the red block in the bowl")
    assert (result.status, result.stage) == ("failed", "check")


def test_two_bowls_swap_their_contents(table, where):
    sim = table(*TABLE[2:], ("red block", 0.4, -0.15), ("blue block", 0.62, -0.1))
    assert Agent(sim.robot).do("swap the contents of the two bowls").status == "done"
    at = where(sim)
    assert judge.inside(at["red block"], at["pink bowl"]) and judge.inside(at["blue block"], at["green bowl"])
