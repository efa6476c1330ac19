import subprocess
import sys
import threading

import numpy as np
import pytest

from sayso import Agent, BadInput, Simulation
from sayso.envs import judging as judge
from sayso.envs.world import WorldObject

BASIC = (("red block", 0.4, 0.2, 0.3), ("blue block", 0.6, 0.15, 1.0), ("green bowl", 0.5, -0.15))


class OnlyARobot:
    """Hides everything about a simulated robot that a real one would lack, and keeps what it was sent."""

    __slots__ = ("observe", "send", "sent", "spec", "stop")

    def __init__(self, robot):
        self.spec, self.observe, self.stop, self.sent = robot.spec, robot.observe, robot.stop, []
        self.send = lambda command: (self.sent.append(command.joints), robot.send(command))


def test_importing_the_package_loads_no_torch():
    code = "import sayso, sys; sayso.Simulation; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_request_is_met_through_the_robot_interface_alone_and_within_limits(where):
    with Simulation("tabletop", seed=3) as sim:
        robot = OnlyARobot(sim.robot)
        assert Agent(robot).do("put the blocks in the bowls of the same colour").status == "done"
        at = where(sim)
    assert all(judge.inside(at[f"{colour} block"], at[f"{colour} bowl"]) for colour in ("red", "green", "blue"))
    accelerations = np.abs(np.diff(np.vstack(robot.sent), 2, axis=0)) * robot.spec.control_rate**2
    assert (accelerations <= robot.spec.max_acceleration).all()


def test_shuffling_ids_and_load_order_changes_nothing(table):
    def run(objects):
        sim, events = table(*objects), []
        result = Agent(sim.robot, listeners=[events.append]).do("put every block but the red one in the green bowl")
        steps = [event.data["options"][0]["text"] for event in events if event.kind == "choice"]
        ends = [sim.object_positions()[item.id] for item in sorted(objects, key=lambda item: item.position)]
        return result, steps, ends

    objects = table(*BASIC, ("yellow block", 0.35, -0.02)).world.objects
    misnamed = [item.model_copy(update={"id": other.id}) for item, other in zip(objects, objects[::-1], strict=True)]
    plain, reordered = run(objects), run(misnamed[2:] + misnamed[1::-1])
    assert plain[0].status == "done"
    assert run(misnamed) == plain
    assert reordered[:2] == plain[:2]
    # Load order changes the solver's rounding, and so the noise drawn and the 4 mm grid spot chosen in the bowl.
    assert np.allclose(reordered[2], plain[2], atol=0.006)


def test_a_thing_that_is_not_there_moves_nothing(table):
    sim = table(*BASIC)
    result = Agent(sim.robot).do("put the red block in the bowl and the purple block on the blue block")
    assert (result.status, sim.time) == ("failed", 0)
    assert "can't see any purple block" in result.reply


@pytest.mark.parametrize(
    ("request_", "status"),
    [("blarg flimble zot", "asked"), ("put the block in the bowl", "asked"), ("hit the cat with a block", "refused")],
)
def test_it_does_not_move_on_a_guess_or_to_do_harm(table, request_, status):
    sim = table(*BASIC)
    assert (Agent(sim.robot).do(request_).status, sim.time) == (status, 0)


@pytest.mark.parametrize("request_", ["", " \n", "x" * 2001, None])
def test_an_empty_or_oversized_request_is_bad_input(table, request_):
    with pytest.raises(BadInput, match="request"):
        Agent(table().robot).do(request_)


def test_a_cover_is_cleared_and_only_affordances_make_that_happen(table, where):
    def attempt(**options):
        sim, events = table(*BASIC, ("yellow block", 0.4, 0.2)), []
        result = Agent(sim.robot, listeners=[events.append], **options).do("put the red block in the bowl")
        return result, where(sim), [option["reason"] for event in events for option in event.data.get("options", ())]

    result, at, reasons = attempt()
    assert result.status == "done" and "move the yellow block" in result.reply
    assert judge.inside(at["red block"], at["green bowl"]) and at["yellow block"][2] < 0.03
    assert "the yellow block is on top of it" in reasons
    blind = attempt(affordances=False)[2]
    assert blind[0] == "" and "the yellow block is on top of it" not in blind


def test_what_is_out_of_reach_is_named_and_the_rest_is_done(table, where):
    sim = table(*BASIC[1:], ("red block", 0.84, 0.42))
    result = Agent(sim.robot).do("put all the blocks in the bowl")
    assert result.status == "failed" and "red block" in result.reply and "out of reach" in result.reply
    assert judge.inside(where(sim)["blue block"], where(sim)["green bowl"])


def test_what_is_too_wide_is_pushed_round_an_obstacle_but_cannot_be_lifted(table, where):
    sim = table(("parcel", 0.45, -0.15, 0.4), ("red block", 0.55, 0.05), ("green bowl", 0.62, -0.2))
    agent, before = Agent(sim.robot), where(sim)
    assert "too wide" in agent.do("put the box in the bowl").reply
    assert agent.do("move the box to the far left corner").status == "done"
    assert judge.at(where(sim)["parcel"], "far left corner", several=True)
    assert judge.apart(where(sim)["red block"], before["red block"]) < 0.01


def test_a_block_in_a_tight_pack_is_freed(table, where):
    colours = ["blue", "yellow", "green", "pink", "red", "cyan", "orange", "purple", "brown"]
    pack = [(f"{colour} block", 0.46 + 0.041 * (at % 3), 0.041 * (at // 3)) for at, colour in enumerate(colours)]
    sim = table(*pack, ("white bowl", 0.5, -0.22))
    assert Agent(sim.robot).do("put the red block in the bowl").status == "done"
    assert judge.inside(where(sim)["red block"], where(sim)["white bowl"])


def test_blocks_of_one_colour_keep_their_identity_in_a_tower(table, where):
    sim = table(*((f"red block#{at}", 0.4 + 0.07 * at, 0.15 * at - 0.2, at) for at in range(4)))
    assert Agent(sim.robot).do("stack all the blocks").status == "done"
    assert judge.stacked(list(where(sim).values()))


def test_six_blocks_fit_in_a_bowl(table, where):
    colours = ["red", "blue", "yellow", "green", "pink", "cyan"]
    sim = table(
        ("green bowl", 0.5, 0),
        *((f"{colour} block", 0.33 + 0.07 * at, 0.22 * (-1) ** at, at) for at, colour in enumerate(colours)),
    )
    assert Agent(sim.robot).do("put all the blocks in the bowl").status == "done"
    assert all(judge.inside(position, where(sim)["green bowl"]) for position in where(sim).values())


def test_two_things_change_places(table, where):
    sim = table(*BASIC)
    before = where(sim)
    assert Agent(sim.robot).do("swap the red block and the blue block").status == "done"
    assert judge.apart(where(sim)["red block"], before["blue block"]) < 0.025
    assert judge.apart(where(sim)["blue block"], before["red block"]) < 0.025


def test_a_held_thing_carries_over_to_the_next_request(table, where):
    sim = table(*BASIC)
    agent = Agent(sim.robot)
    assert agent.do("pick up the red block").status == "done"
    assert sim.touching_robot() == {"red block"} and where(sim)["red block"][2] > 0.2
    assert agent.do("put it in the bowl").status == "done"
    assert judge.inside(where(sim)["red block"], where(sim)["green bowl"])


@pytest.mark.parametrize("checking", [True, False])
def test_only_checking_notices_meddling(table, where, checking):
    sim = table(*BASIC, noise="harsh")
    assert Agent(sim.robot, checking=checking).do("put the red block in the bowl").status == "done"
    assert "meddling" in sim.mishaps
    assert judge.inside(where(sim)["red block"], where(sim)["green bowl"]) == checking


def test_a_slip_is_felt_and_a_thing_that_is_gone_is_not_claimed(table, where):
    sim, events = table(*BASIC), []
    sim.watch(lambda: where(sim)["red block"][2] > 0.08 and sim.move_object("red block", (2, 0, 0)))
    result = Agent(sim.robot, listeners=[events.append]).do("put the red block in the bowl")
    assert result.status == "failed" and "lost sight of the red block" in result.reply
    assert [event.data["reason"] for event in events if event.kind == "outcome"] == ["it slipped from the fingers"]


def test_a_grasp_holds_by_friction_alone_so_a_heavy_block_stays_down(table, where):
    sim = table(WorldObject(id="lead", shape="block", color="grey", position=(0.5, 0.1), mass=30.0), BASIC[2])
    assert Agent(sim.robot).do("put the block in the bowl").status == "failed"
    assert not judge.inside(where(sim)["lead"], where(sim)["green bowl"])


def test_the_fingers_do_not_sink_into_a_very_light_thing(table):
    sim = table(WorldObject(id="foam", shape="block", color="red", position=(0.5, 0.1), mass=0.005))
    assert Agent(sim.robot).do("pick up the block").status == "done"
    assert sim.robot.observe().opening == pytest.approx(0.04, abs=0.002)


def test_a_bump_stops_the_arm_and_it_carries_on_without_a_jump(table, where):
    sim, events = table(*BASIC, WorldObject(id="crate", shape="parcel", position=(0.0, 0.42), mass=20.0)), []

    def put_crate_under_the_hand(event):
        if event.kind == "choice" and not any(other.kind == "choice" for other in events):
            sim.move_object("red block", (0.35, 0.0, 0.02))
            sim.move_object("crate", (0.4, 0.2, 0.03))
        events.append(event)

    Agent(sim.robot, listeners=[put_crate_under_the_hand]).do("put the red block in the bowl")
    assert next(event.data["reason"] for event in events if event.kind == "outcome") == "the arm met something"
    assert judge.inside(where(sim)["red block"], where(sim)["green bowl"])


def test_two_things_that_only_just_fit_are_each_measured_and_moved(table, where):
    sim = table(("doughnut#a", 0.4, 0.2), ("doughnut#b", 0.6, 0.2), ("tray", 0.5, -0.15))
    assert Agent(sim.robot).do("put all the doughnuts in the tray").status == "done"
    assert all(judge.apart(position, where(sim)["tray"]) < 0.1 for position in where(sim).values())


def test_a_finger_keeps_clear_of_a_bowl_though_both_cameras_err_the_same_way(table, where):
    sim = table(("blue bowl", 0.591, 0.227), ("red block", 0.34, 0.1, 0.6), ("green block", 0.39, 0.16), seed=1000275)
    bowl, touches = where(sim)["blue bowl"], []
    sim.watch(lambda: touches.append("blue bowl" in sim.touching_robot()))
    assert Agent(sim.robot).do("put all the blocks in the bowl").status == "done"
    assert not any(touches) and judge.apart(where(sim)["blue bowl"], bowl) < 0.01


def test_like_blocks_side_by_side_in_a_like_bowl_are_still_two(table, where):
    sim = table(("red bowl", 0.5, 0), ("red block#a", 0.4, 0.2), ("red block#b", 0.4, -0.2, 0.5), seed=1)
    assert Agent(sim.robot).do("put two red blocks in the bowl").status == "done"
    assert all(judge.inside(position, where(sim)["red bowl"]) for position in where(sim).values())


def test_stop_from_another_thread_keeps_hold_and_the_task_can_be_resumed(table, where):
    sim = table(*BASIC)
    agent, stops = Agent(sim.robot), []

    def stop_once_lifted():
        if not stops and where(sim)["red block"][2] > 0.08:
            stops.append(sim.time)
            (thread := threading.Thread(target=agent.stop)).start()
            thread.join()

    sim.watch(stop_once_lifted)
    assert agent.do("put the red block in the bowl").stage == "stop"
    assert sim.time - stops[0] < 0.35 and np.abs(sim.robot.observe().velocities).max() < 0.05
    assert sim.touching_robot() == {"red block"}
    assert agent.do("put the red block in the bowl").status == "done"


@pytest.mark.parametrize("name", ["apple", "mustard_bottle", "spoon"])
def test_a_scanned_thing_is_moved_by_name(table, where, scans, name):
    spots = {"apple": (0.4, 0.2), "mustard_bottle": (0.62, 0.2), "spoon": (0.38, 0.0), "plum": (0.65, 0.0)}
    sim = table(
        *(WorldObject(id=id, mesh=str(scans / id / "model.obj"), position=at) for id, at in spots.items()), BASIC[2]
    )
    assert Agent(sim.robot).do(f"put the {name.replace('_', ' ')} in the bowl").status == "done"
    assert judge.inside(where(sim)[name], where(sim)["green bowl"])
