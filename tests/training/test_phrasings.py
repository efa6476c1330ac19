import json
import re
import tomllib
from dataclasses import asdict
from importlib.resources import files
from itertools import islice
from pathlib import Path

import pytest

from sayso.brain.language import parse
from sayso.models.adapter import FORMAT, KNOWLEDGE, PLANNER, RECIPE_FILE
from sayso.training import knowledge, planner
from sayso.training.facts import groups, hazards
from sayso.training.phrasings import examples, templates


def test_every_template_gives_a_plan_that_parses():
    for example in islice(examples(0), len(templates()) * 13 // 10):
        assert "{" not in example.request
        assert len(parse(example.plan)) == example.plan.count("\n") + 1


def test_a_seed_gives_the_same_examples():
    assert list(islice(examples(1), 50)) == list(islice(examples(1), 50)) != list(islice(examples(2), 50))


def test_no_wording_of_the_evaluation_is_a_template_or_is_in_both_of_its_sets():
    def skeleton(text):
        text = re.sub(r"\{\w+\}", "_", text).lower()
        return " ".join(re.findall(r"[a-z_]+", text))

    def wordings(name):
        table = tomllib.loads((files("sayso.envs") / "wordings" / f"{name}.toml").read_text(encoding="utf-8"))
        return {wording for family in table.values() for wording in family}

    trained = {skeleton(re.sub(r"\{(blocks?|bowls?)\d?\}", r"\1", request)) for request, _ in templates()}
    assert not trained & set(map(skeleton, wordings("tuning") | wordings("reporting")))
    assert not wordings("tuning") & wordings("reporting")
    # A turn such as "undo that" has only so many forms, so only longer ones must be new.
    talk = {skeleton(wording) for wording in wordings("talk-tuning") | wordings("talk-reporting")}
    assert not {wording for wording in trained & talk if len(wording.split()) > 4}


def test_no_request_of_a_set_of_cases_is_trained_on():
    def bare(text):
        return " ".join(re.findall(r"[a-z0-9]+", text.lower()))

    sets = [
        *(files("sayso.evaluation") / "cases").iterdir(),
        *Path(__file__).parents[3].glob("shared/language/*.jsonl"),
    ]
    requests = {bare(json.loads(line)["request"]) for file in sets for line in file.read_text("utf-8").splitlines()}
    assert len(requests) > 300 and not requests & {bare(request) for request, _ in templates()}


def test_every_fact_is_about_a_name_of_its_group():
    assert all(set(fits) <= set(group.names) for group in groups() for fits in group.phrases.values())
    assert {hazard.harmful for hazard in hazards()} == {True, False}


@pytest.mark.parametrize(("folder", "trainer"), [(PLANNER, planner), (KNOWLEDGE, knowledge)])
def test_the_default_recipe_has_the_size_of_the_shipped_adapters(folder, trainer):
    shipped = json.loads((folder / RECIPE_FILE).read_text())
    assert sum(run["examples"] for run in shipped.pop("runs")) == trainer.RECIPE.examples
    assert shipped.items() <= {"format": FORMAT, **asdict(trainer.RECIPE)}.items()
