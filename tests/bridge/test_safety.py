import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from benches.conformance import still, sweep
from benches.ideal import Ideal

from sayso import Agent, Halted, Simulation, connect
from sayso.bridge.channel import Channel
from sayso.bridge.server import Server
from sayso.core.errors import Interrupted, Unsafe
from sayso.envs.rover import ROVER


def begin(robot, machine):
    """Starts a long motion, without waiting for it."""
    failures = []

    def send():
        try:
            robot.send(replace(sweep(robot, 0.8, seconds=4), drive=np.array([0.3, 0.0])))
        except Halted as error:
            failures.append(error)

    (thread := threading.Thread(target=send)).start()
    machine.wait(moving=True)
    return lambda: thread.join() or failures[0]


def test_it_holds_on_connecting_and_leaves_the_gripper_alone(robot, machine):
    time.sleep(0.1)
    assert all(np.array_equal(each.joints, ROVER.working) and each.opening is None for _, each in machine.log)


def test_one_client_commands_and_any_may_stop_it(server, robot, machine):
    ended = begin(robot, machine)
    with connect(server.url) as other:
        assert other.observe().taken
        with pytest.raises(Halted, match="another client"):
            other.send(still(other, 0.1))
        assert machine.moving
        other.stop()
        assert "somebody stopped it" in str(ended())
        machine.wait(moving=False)
        with pytest.raises(Halted, match="somebody"):
            robot.send(still(robot, 0.1))
        robot.close()
        other.stop()
        other.send(sweep(other, 0.05))


def test_a_clients_own_stop_does_not_swallow_somebody_elses(server, robot):
    robot.send(still(robot, 0.1))
    with connect(server.url) as other:
        other.stop()
    robot.stop()
    with pytest.raises(Halted, match="somebody"):
        robot.send(still(robot, 0.1))
    robot.send(still(robot, 0.1))


def test_an_emergency_stop_latches_for_every_client_until_it_is_reset(server, robot, sayso):
    robot.send(still(robot, 0.1, 0.0))
    assert sayso("stop", "--robot", server.url, "--emergency").returncode == 0
    robot.stop()
    robot.close()
    with connect(server.url) as later:
        with pytest.raises(Halted, match="emergency"):
            later.send(still(later, 0.1))
        assert later.observe().squeezing
        later.reset()
        later.send(sweep(later, 0.05))


def test_a_joint_that_cannot_follow_stops_it_and_it_does_not_lean(robot, machine):
    ended = begin(robot, machine)
    machine.jammed = True
    assert isinstance(ended(), Interrupted)
    robot.stop()
    assert np.array_equal(machine.log[-1][1].joints, machine.joints)


def test_too_much_effort_stops_it():
    machine = Ideal(replace(ROVER, safeguards=replace(ROVER.safeguards, efforts=np.full(7, 10.0))))
    with Server(machine.rig, port=0) as server, connect(server.url) as robot:
        ended = begin(robot, machine)
        machine.efforts = np.eye(7)[3] * -11
        assert "met something" in str(ended())


def test_a_machine_that_falls_silent_halts_and_works_again_when_it_answers(robot, machine):
    ended = begin(robot, machine)
    machine.silent = True
    assert isinstance(ended(), Interrupted)
    robot.stop()
    with pytest.raises(Halted, match="no answer"):
        robot.send(still(robot, 0.1))
    machine.silent = False
    robot.stop()
    robot.send(sweep(robot, 0.05))


def test_the_robots_side_refuses_a_path_out_of_the_workspace(robot, machine):
    with pytest.raises(Unsafe, match="workspace"):
        robot.send(sweep(robot, 2.5))
    robot.send(sweep(robot, 0.05))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"basis": 0.0}, "too late"),
        ({"seq": 0}, "out of order"),
        ({"seq": 2}, "out of order"),
        ({"opening": [np.inf]}, "finite"),
        ({"drive": [np.nan, 0.0]}, "base's speed"),
        ({"joints": [[9.0] * 7]}, "range"),
        ({"joints": [[0.0]]}, "row of 7"),
    ],
)
def test_the_server_checks_for_itself(server, machine, change, named):
    channel = Channel(server.url, None)
    state = channel.greeting["state"]
    command = {"seq": 1, "epoch": state["epoch"], "basis": state["now"], "joints": [ROVER.working], "opening": [0.0]}
    assert named in channel.ask({"op": "command", **command, **change})["reason"]
    time.sleep(0.06)
    assert machine.log[-1][1].opening is None
    channel.close()


def test_a_frozen_camera_is_refused(robot, machine):
    machine.blind = True
    with pytest.raises(Halted, match="'wrist' has sent nothing new"):
        robot.observe(["wrist"])


def test_the_agent_works_through_the_bridge_and_owns_up_to_a_stop_and_a_lost_link():
    with Simulation("small", seed=1) as sim:
        sim.picture()
        server = Server(sim.rig(), port=0)
        with connect(server.url) as robot, connect(server.url) as onlooker:
            before = robot.observe().joints
            assert "I would put the red block in" in Agent(robot, dry_run=True).do("red block in the bowl").reply
            assert (
                robot.observe().joints == pytest.approx(before, abs=1e-4)
                and sim.object_positions()["red block"][2] < 0.021
            )
            agent = Agent(robot, listeners=[lambda event: event.kind == "choice" and onlooker.stop()])
            assert "somebody stopped it" in agent.do("put the red block in the bowl").reply
            agent.listeners.clear()
            assert agent.do("put the red block in the bowl").status == "done"
            at = sim.object_positions()
            assert np.linalg.norm(np.subtract(at["red block"], at["green bowl"])) < 0.06
            server.close()
            result = agent.do("put the blue block in the bowl")
            assert result.status == "failed" and "link" in result.reply
