import time

import numpy as np
import pyrealsense2 as rs
import pytest
from benches.configs import rover_config

from sayso.bridge.drivers.cameras import RealSense
from sayso.bridge.senses import fresh
from sayso.core.robot_config import Camera, read_config

UNIT = 0.00025  # m a step of depth, as an L515 has it


def record(path):
    """A software device, whose depth has half the resolution of its colour, and sees a wall at 1.5 m."""
    device, streams = rs.software_device(), []
    for uid, (kind, form, width, depth) in enumerate(
        ((rs.stream.depth, rs.format.z16, 320, 2), (rs.stream.color, rs.format.rgb8, 640, 3))
    ):
        lens, stream, sensor = rs.intrinsics(), rs.video_stream(), device.add_sensor(str(kind))
        lens.width, lens.height, lens.fx, lens.fy = width, width * 3 // 4, width * 0.9, width * 0.9
        lens.ppx, lens.ppy = width / 2, width * 3 / 8
        stream.type, stream.fmt, stream.uid, stream.fps, stream.bpp = kind, form, uid, 30, depth
        stream.width, stream.height, stream.intrinsics = lens.width, lens.height, lens
        streams.append((sensor, sensor.add_video_stream(stream, True), stream))
    streams[0][0].add_read_only_option(rs.option.depth_units, UNIT)
    same = rs.extrinsics()
    same.rotation = np.eye(3).ravel().tolist()
    streams[0][1].register_extrinsics_to(streams[1][1], same)
    recorder = rs.recorder(str(path), device)
    for sensor, profile, _ in streams:
        sensor.open(profile)
        sensor.start(lambda _: None)
    for number in range(1, 40):
        pictures = np.full((240, 320), 1.5 / UNIT, np.uint16), np.full((480, 640, 3), (200, number, 10), np.uint8)
        for (sensor, profile, stream), pixels in zip(streams, pictures, strict=True):
            frame = rs.software_video_frame()
            frame.bpp, frame.stride, frame.depth_units = stream.bpp, stream.bpp * stream.width, UNIT
            frame.pixels, frame.profile = pixels, profile.as_video_stream_profile()
            frame.timestamp, frame.frame_number = number * 1000 / 30, number
            sensor.on_video_frame(frame)
        time.sleep(1 / 30)
    for sensor, _, _ in streams:
        sensor.stop()
        sensor.close()
    del recorder


def test_a_recording_gives_its_lens_and_depth_in_metres_aligned_to_the_colour(tmp_path):
    record(tmp_path / "wall.db3")
    camera = RealSense(read_config(rover_config(tmp_path)), Camera(name="a", kind="realsense", source="wall.db3"))
    frame = fresh("a", camera, time.monotonic(), 5)
    camera.close()
    assert (camera.lens.fx, camera.lens.cx) == (576, 320)
    assert frame.depth.shape == (480, 640) and np.median(frame.depth) == pytest.approx(1.5)
    assert frame.rgb[0, 0, 0] == 200


def test_a_camera_that_is_not_plugged_in_is_named(tmp_path):
    with pytest.raises(OSError, match="'a'"):
        RealSense(read_config(rover_config(tmp_path)), Camera(name="a", kind="realsense", source="nothing.db3"))
