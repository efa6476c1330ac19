"""What every robot does. A test class inherits this, and gives a `robot` fixture."""

import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from sayso.action.timing import timed
from sayso.core.errors import Unsafe
from sayso.core.robot import LIDAR, Command

CLOSE = 0.012  # rad


def sweep(robot, by, seconds=0.0, joint=0):
    """A smooth turn of one joint, from where it is."""
    spec, now = robot.spec, robot.observe()
    start = now.joints.clip(spec.lower, spec.upper)
    motion = timed(spec, np.array([start, start + by * np.eye(len(start))[joint]]), np.array([seconds]))
    return Command(motion, np.full(len(motion), now.opening))


def still(robot, seconds, opening=None, **more):
    spec, now = robot.spec, robot.observe()
    ticks, joints = round(seconds * spec.control_rate), now.joints.clip(spec.lower, spec.upper)
    return Command(np.tile(joints, (ticks, 1)), np.full(ticks, now.opening if opening is None else opening), **more)


class Conformance:
    def test_its_spec_and_its_readings_agree(self, robot):
        spec, now = robot.spec, robot.observe()
        assert spec.description.is_file()
        assert len(spec.joint_names) == len(spec.lower) == len(now.joints) == len(now.velocities)
        assert np.abs(now.joints - (spec.base.stowed if spec.base else spec.rest)).max() < 2 * CLOSE
        assert (now.base is None) == (spec.base is None)

    def test_each_camera_gives_a_new_frame_in_metres(self, robot):
        for camera in robot.spec.every_camera:
            first = robot.observe([camera.name]).frames[camera.name]
            robot.send(still(robot, 0.3))
            frame = robot.observe([camera.name]).frames[camera.name]
            assert frame.time > first.time + 0.1
            assert (frame.rgb.shape, frame.rgb.dtype) == ((camera.height, camera.width, 3), np.uint8)
            assert (frame.depth.shape, frame.depth.dtype) == ((camera.height, camera.width), np.float32)
            assert 0.1 < np.median(frame.depth[frame.depth > 0]) < 8 if camera.depth else not frame.depth.any()

    def test_an_unknown_camera_is_named(self, robot):
        with pytest.raises(ValueError, match="nonesuch"):
            robot.observe(["nonesuch"])

    def test_each_joint_goes_where_it_is_sent_and_no_other_moves(self, robot):
        for joint, towards in enumerate(np.sign(robot.spec.working - robot.observe().joints + 0.05)):
            for by in (0.06 * towards, -0.06 * towards):
                robot.send(command := sweep(robot, by, joint=joint))
                robot.send(Command(np.tile(command.joints[-1], (6, 1)), command.opening[:6]))
                assert np.abs(robot.observe().joints - command.joints[-1]).max() < CLOSE

    def test_chunks_join_into_one_motion(self, robot):
        for by in (0.4, -0.4):
            whole = sweep(robot, by)
            for at in range(0, len(whole.joints), 5):
                rows = slice(at, at + 5)
                robot.send(Command(whole.joints[rows], whole.opening[rows], more=at + 5 < len(whole.joints)))
            time.sleep(0.1)
            assert np.abs(robot.observe().joints - whole.joints[-1]).max() < CLOSE

    def test_the_gripper_closes_stays_closed_through_a_stop_and_opens(self, robot):
        widest = robot.spec.gripper.max_opening
        robot.send(still(robot, 1.1, 0.0))
        robot.stop()
        assert abs(robot.observe().opening) < 0.0015 and robot.observe().squeezing
        robot.send(still(robot, 1.1, widest))
        assert robot.observe().opening == pytest.approx(widest, abs=0.002)

    @pytest.mark.parametrize(("change", "named"), [(np.nan, "finite"), (0.5, "top speed"), (9, "range")])
    def test_a_command_past_a_limit_is_refused_before_any_motion(self, robot, change, named):
        before, command = robot.observe().joints, still(robot, 0.1)
        command.joints[:, 0] += change
        with pytest.raises(Unsafe, match=named):
            robot.send(command)
        robot.send(still(robot, 0.1))
        assert np.abs(robot.observe().joints - before).max() < CLOSE

    def test_a_stop_from_another_thread_ends_a_motion_and_it_holds(self, robot):
        start = robot.observe().joints[0]
        (sender := threading.Thread(target=robot.send, args=(sweep(robot, 0.9, seconds=9),))).start()
        while robot.observe().joints[0] < start + 0.03:
            time.sleep(0.001)
        robot.stop()
        sender.join()
        time.sleep(0.1)
        stopped = robot.observe().joints[0]
        robot.send(still(robot, 0.3))
        assert stopped < start + 0.8 and abs(robot.observe().joints[0] - stopped) < CLOSE
        robot.send(sweep(robot, start - stopped))

    def test_wheels_drive_and_rest_when_commands_cease_or_else_are_refused(self, robot):
        command = still(robot, 1.0, drive=np.array([0.2, 0.4]))
        if robot.spec.base is None:
            with pytest.raises(Unsafe, match="bolted"):
                robot.send(command)
            return
        before = robot.observe([LIDAR]).base
        robot.send(replace(command, posture=np.array([0.4, 0.5, 0.3])))
        robot.send(still(robot, 0.5))
        after = robot.observe([LIDAR]).base
        assert not after.velocity.any()
        assert np.linalg.norm((after.odometry - before.odometry)[:2]) == pytest.approx(0.2, abs=0.03)
        assert after.heading - before.heading == pytest.approx(0.4, abs=0.05)
        assert after.posture == pytest.approx([0.4, 0.5, 0.3], abs=0.01)
        assert len(after.scan) == 360 and 0.3 < np.nanmedian(after.scan) < 6
