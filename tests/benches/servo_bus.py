"""Six Feetech STS3215 servos on a pseudo-terminal, which move a simulated SO-101."""

import json
import os
import select
import tty
from contextlib import contextmanager

import numpy as np

from benches.loops import repeating
from sayso.core.hardware import Setpoint

PING, READ, WRITE, SYNC_READ, SYNC_WRITE = 1, 2, 3, 0x82, 0x83
MODEL, LOWEST, HIGHEST, TORQUE, GOAL, PRESENT = 3, 9, 11, 40, 42, 56  # addresses
STEP = 2 * np.pi / 4096
TOP_SPEED = 4.0  # rad/s
RANGES = [(800, 3300), (900, 3150), (950, 3150), (1000, 3160), (0, 4095), (2030, 3280)]
JAW_STOP = -0.174533  # rad, at the low end of its range


class ServoBus:
    """Its servos start unpowered, with goals that were left from long ago."""

    def __init__(self, sim):
        self.rig, self.memory, self.unread, self.torques = sim.rig(), np.zeros((7, 256), np.uint8), b"", []
        self.master, self.slave = os.openpty()
        tty.setraw(self.slave)
        self.zeros = np.array([*np.mean(RANGES[:5], axis=1), RANGES[5][0] - JAW_STOP / STEP])
        for address, values in ((MODEL, 777), (GOAL, 1200), *zip((LOWEST, HIGHEST), np.transpose(RANGES), strict=True)):
            self.words(address)[:] = values
        self.angles = self.measured()

    def words(self, address):
        return self.memory[1:, address : address + 2].view("<u2")[:, 0]

    def measured(self):
        now, gripper = self.rig.driver.read(), self.rig.spec.gripper
        angles = np.append(now.joints, gripper.positions(now.opening)["gripper"])
        self.words(PRESENT)[:] = np.rint(self.zeros + angles / STEP)
        return angles

    def tick(self):
        most = TOP_SPEED / self.rig.spec.control_rate
        self.angles += ((self.words(GOAL) - self.zeros) * STEP - self.angles).clip(-most, most) * self.memory[
            1:, TORQUE
        ]
        opening = self.rig.spec.gripper.opening_at(self.angles[-1])
        self.rig.driver.write(Setpoint(self.angles[:-1].copy(), opening, np.zeros(2), None))
        self.measured()

    def listen(self):
        if select.select([self.master], [], [], 0.05)[0]:
            self.unread += os.read(self.master, 4096)
        while len(self.unread) > 3 and len(self.unread) >= (end := 4 + self.unread[3]):
            packet, self.unread = self.unread[:end], self.unread[end:]
            assert packet[:2] == b"\xff\xff" and sum(packet[2:]) & 0xFF == 0xFF
            self.obey(packet[2], packet[4], list(packet[5:-1]))

    def obey(self, id, instruction, parameters):
        if instruction == SYNC_WRITE:
            for each, *data in np.reshape(parameters[2:], (-1, parameters[1] + 1)):
                self.memory[each, parameters[0] : parameters[0] + len(data)] = data
            return
        if instruction == WRITE:
            self.memory[id, parameters[0] : parameters[0] + len(parameters) - 1] = parameters[1:]
            self.torques += parameters[1:2] * (parameters[0] == TORQUE)
        for each in parameters[2:] if instruction == SYNC_READ else [id]:
            data = self.memory[each, parameters[0] :][: parameters[1]] if instruction in (READ, SYNC_READ) else []
            body = bytes([each, len(data) + 2, 0, *data])
            os.write(self.master, b"\xff\xff" + body + bytes([~sum(body) & 0xFF]))


@contextmanager
def servos(sim, folder):
    """Also writes the file that `lerobot-calibrate` would have."""
    names = [*sim.robot.spec.joint_names, "gripper"]
    calibration = {
        name: {"id": id, "drive_mode": 0, "homing_offset": 0, "range_min": low, "range_max": high}
        for id, (name, (low, high)) in enumerate(zip(names, RANGES, strict=True), 1)
    }
    (folder / "my_arm.json").write_text(json.dumps(calibration))
    bus = ServoBus(sim)
    with repeating((bus.tick, sim.robot.spec.control_rate), (bus.listen, np.inf)):
        yield bus
