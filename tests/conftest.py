import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from benches.configs import SO101, so101_config
from hypothesis import settings

from sayso import Agent, Simulation
from sayso.bodies.cases import Case
from sayso.bodies.described import Described
from sayso.envs.world import World, WorldObject

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def table():
    """Makes a simulation from entries such as ("red block", x, y) or ("red block", x, y, yaw)."""

    def entry(name, x, y, yaw=0.0):
        *colour, shape = name.split("#")[0].split()
        return WorldObject(id=name, shape=shape, color=colour[0] if colour else None, position=(x, y), yaw=yaw)

    with ExitStack() as stack:

        def make(*entries, **options):
            objects = tuple(item if isinstance(item, WorldObject) else entry(*item) for item in entries)
            return stack.enter_context(Simulation(World(objects=objects), **options))

        yield make


@pytest.fixture
def errand():
    """Does one request in a described scene, and gives the result and the body."""

    def run(request, places, at="user", **options):
        body = Described(Case(request=request, places=places, at=at))
        return Agent(body, **options).do(request), body

    return run


@pytest.fixture
def where():
    return lambda sim: {name: np.array(position) for name, position in sim.object_positions().items()}


@pytest.fixture
def sayso(tmp_path):
    """Runs the command in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "sayso", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=900, **options)

    return run


@pytest.fixture
def scans():
    folder = Path(__file__).parents[2] / "shared" / "objects"
    if not folder.is_dir():
        pytest.skip("the scanned objects are not beside the checkout")
    return folder


@pytest.fixture
def so101(tmp_path):
    """The example config, beside the arm's description."""
    if not SO101.is_dir():
        pytest.skip("the SO-101's description is not beside the checkout")
    return so101_config(tmp_path)
