"""Times commands on loopback while frames stream at 30 Hz: python -m benches.round_trips FOLDER_OF_A_640_480_FRAME"""

import multiprocessing
import sys
import time
from pathlib import Path

import numpy as np

from benches.ideal import Ideal
from benches.loops import repeating
from sayso import connect
from sayso.bridge.channel import Channel
from sayso.bridge.server import Server
from sayso.core.lens import read_lens
from sayso.perception.frame_files import read_frame


def serve(folder, pipe):
    sys.setswitchinterval(0.0005)  # as `sayso serve` does
    frame = read_frame(next(folder.glob("rgb.*")), folder / "depth.png", read_lens(folder / "camera.json"))
    with Server(Ideal(frame=frame).rig, port=0) as server:
        pipe.send(server.url)
        pipe.recv()


if __name__ == "__main__":
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(Path(sys.argv[1]), theirs)).start()
    url, frames, trips = ours.recv(), [], []
    with connect(url) as watcher, repeating((lambda: frames.append(watcher.observe(["wrist"]).time), 30)):
        channel = Channel(url, None)
        state = channel.greeting["state"]
        for seq in range(1, 1001):
            stamps = {"seq": seq, "epoch": state["epoch"], "basis": state["now"]}
            started = time.perf_counter()
            reply = channel.ask({"op": "command", **stamps, "joints": [watcher.spec.working], "opening": [0.0]})
            trips.append(1000 * (time.perf_counter() - started))
            assert "error" not in reply, reply
            state = reply["state"]
            time.sleep(0.021)
        channel.close()
    ours.send(None)
    print("median {:.2f} ms, 99th percentile {:.2f} ms".format(*np.percentile(trips, (50, 99))), end="")
    print(f", with {(len(frames) - 1) / (frames[-1] - frames[0]):.1f} frames a second")
