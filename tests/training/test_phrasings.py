import json
import re
import tomllib
from dataclasses import asdict
from importlib.resources import files
from itertools import islice

from sayso.brain.language import parse
from sayso.models.adapter import FORMAT, RECIPE_FILE, SHIPPED
from sayso.training.phrasings import examples, templates
from sayso.training.planner import Recipe


def test_every_template_gives_a_plan_that_parses():
    for example in islice(examples(0), len(templates())):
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


def test_the_default_recipe_is_that_of_the_shipped_adapter():
    assert json.loads((SHIPPED / RECIPE_FILE).read_text()) == {"format": FORMAT, **asdict(Recipe())}
