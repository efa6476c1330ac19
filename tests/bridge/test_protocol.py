import ssl
import subprocess
import sys
from contextlib import suppress

import msgpack
import numpy as np
import pytest
from benches.conformance import sweep
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect as dial

from sayso import BadInput, connect
from sayso.bridge import wire
from sayso.bridge.descriptions import fetched
from sayso.bridge.server import Server
from sayso.core.robot import Frame
from sayso.envs.rover import ROVER

TOKEN = "sixteen letters!"
HELLO = msgpack.packb({"id": 0, "op": "hello", "version": 1})
leaves = (
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.text(max_size=4) | st.binary(max_size=4)
)
values = st.recursive(leaves, lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.text(max_size=3), inner))
COMMAND = {"id": 1, "op": "command", "seq": 1, "epoch": 0, "basis": 0.0, "joints": [[0.0] * 7], "opening": [0.0]}
altered = st.dictionaries(st.sampled_from([*COMMAND, "drive", "posture", "more"]), values, max_size=2)


@settings(max_examples=600)
@given(st.binary() | values.map(msgpack.packb) | altered.map(lambda change: msgpack.packb(COMMAND | change)), st.data())
def test_the_decoder_gives_a_request_or_a_value_error(message, data):
    at = data.draw(st.integers(0, len(message)))
    for variant in (message, message[:at], message[:at] + data.draw(st.binary(max_size=3)) + message[at + 1 :]):
        with suppress(ValueError):
            request = wire.request_in(variant)
            assert isinstance(request.id, int)
            assert not isinstance(request, wire.Play) or request.command().opening.ndim == 1


@pytest.mark.parametrize(
    "messages",
    [
        ["text"],
        [msgpack.packb({"id": 0, "op": "hello", "version": 2})],
        [msgpack.packb({"id": 0, "op": "stop"})],
        [HELLO, b"\x91" * 5000],
        [HELLO, b"\xdd\xff\xff\xff\xff"],
        [HELLO, b"x" * (wire.MAX_REQUEST + 1)],
        [HELLO, msgpack.packb(COMMAND | {"joints": [[0.0], [0.0, 0.0]]})],
    ],
)
def test_a_bad_message_closes_that_connection_only(server, robot, messages):
    with dial(server.url, proxy=None) as socket, pytest.raises(ConnectionClosed):
        for message in messages:
            socket.send(message)
            socket.recv(5)
    robot.send(sweep(robot, 0.02))


def test_a_spec_and_a_frame_come_through(robot):
    assert np.array_equal(robot.spec.base.wide.T_link_camera, ROVER.base.wide.T_link_camera)
    assert (robot.spec.gripper, robot.spec.work_area) == (ROVER.gripper, ROVER.work_area)
    frame = Frame(
        1.5, np.arange(12, dtype=np.uint8).reshape(2, 2, 3), np.array([[0, 1.2341], [np.nan, 99]], np.float32)
    )
    back = wire.record(Frame, msgpack.unpackb(wire.packed({"frame": frame}))["frame"])
    assert np.array_equal(back.rgb, frame.rgb) and back.depth.ravel() == pytest.approx([0, 1.2341, 0, 0], abs=0.000125)


def test_a_server_cannot_name_a_clients_own_files():
    with pytest.raises(ValueError, match="not the name"):
        fetched("../secret.obj", lambda _: b"")


def test_a_web_page_is_refused(server):
    with pytest.raises(InvalidStatus, match="403"):
        dial(server.url, origin="http://localhost", proxy=None)


def test_any_address_but_loopback_needs_a_token(sayso, monkeypatch):
    monkeypatch.delenv("SAYSO_TOKEN", raising=False)
    run = sayso("serve", "--host", "0.0.0.0")
    assert run.returncode == 2 and "SAYSO_TOKEN" in run.stderr


def test_a_token_and_tls(machine, tmp_path, monkeypatch):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    subject = ["-subj", "/CN=robot", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert]
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject], check=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(cert, key)
    with Server(machine.rig, port=0, token=TOKEN, tls=tls) as server:
        with pytest.raises(BadInput, match="certificate"):
            connect(server.url, TOKEN)
        monkeypatch.setenv("SAYSO_CA", str(cert))
        for wrong in (None, TOKEN.upper()):
            with pytest.raises(BadInput, match="token"):
                connect(server.url, wrong)
        with connect(server.url, TOKEN) as robot:
            robot.send(sweep(robot, 0.02))


def test_serving_a_config_imports_nothing_heavy():
    heavy = "{'torch', 'scipy', 'cv2', 'pybullet', 'trimesh', 'numba', 'rich'}"
    check = f"import sys, sayso.cli.main, sayso.cli.serve, sayso.cli.doctor; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
