import pytest

from sayso.agent import Agent
from sayso.bodies.cases import Case
from sayso.bodies.described import Described
from sayso.brain.planner import readings_of
from sayso.models.writing import Writing


class Scripted:
    """A planner whose readings and their chances are given, one list for each request."""

    def __init__(self, *turns):
        self._turns = iter(turns)

    def readings(self, request, situation):
        return readings_of(Writing([text], [chance], chance) for text, chance in next(self._turns))

    def objects(self, act, poll):
        return False


@pytest.mark.parametrize(("refusal", "status"), [(0.62, "refused"), (0.5, "asked")])
def test_a_reading_that_a_refusal_outweighs_or_rivals_is_neither_done_nor_kept_for_a_later_yes(refusal, status):
    body = Described(Case(request="?", places={"table": ["apple"]}))
    readings = [("give [the apple]", 0.97 - refusal), ("refuse people", refusal)]
    agent = Agent(body, llm=Scripted(readings, [("yes", 1.0)], [("again", 1.0)]))
    assert agent.do("first").status == status
    assert {agent.do("yes").status, agent.do("try again").status} <= {"asked", "refused"}
    assert not body.moves
