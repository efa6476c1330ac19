import pytest
from benches.configs import ROOT, SO101, serving, so101_config
from benches.conformance import Conformance

from sayso import Simulation, connect

WORLDS = ["small", ROOT / "examples" / "home.toml"]


class TestSimulation(Conformance):
    @pytest.fixture(scope="class", params=WORLDS, ids=["arm", "wheels"])
    @staticmethod
    def robot(request):
        with Simulation(request.param) as sim:
            yield sim.robot


@pytest.mark.skipif(not SO101.is_dir(), reason="the SO-101's description is not beside the checkout")
class TestSimulatedFromAConfig(Conformance):
    @pytest.fixture(scope="class")
    @staticmethod
    def robot(tmp_path_factory):
        with Simulation("small", config=so101_config(tmp_path_factory.mktemp("arm"))) as sim:
            yield sim.robot


class TestNetworkClient(Conformance):
    @pytest.fixture(scope="class", params=WORLDS, ids=["arm", "wheels"])
    @staticmethod
    def robot(request):
        with serving("--world", request.param) as (url, _), connect(url) as robot:
            yield robot
