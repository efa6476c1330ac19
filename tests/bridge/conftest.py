import pytest
from benches.ideal import Ideal

from sayso import connect
from sayso.bridge.server import Server


@pytest.fixture
def machine():
    return Ideal()


@pytest.fixture
def server(machine):
    with Server(machine.rig, port=0) as server:
        yield server


@pytest.fixture
def robot(server):
    with connect(server.url) as robot:
        yield robot
