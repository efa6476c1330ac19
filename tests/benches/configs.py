import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from sayso.envs.panda import PANDA

ROOT = Path(__file__).parents[2]
SO101 = ROOT.parent / "shared" / "robots" / "so101"


def _example(name, folder, changes):
    text = (ROOT / "examples" / name).read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (path := folder / name).write_text(text)
    return path


def so101_config(folder, *changes):
    return _example("so101.toml", folder, [('"so101/', f'"{SO101}/'), *changes])


def rover_config(folder, *changes):
    return _example("rover.toml", folder, [("panda/panda.urdf", str(PANDA.description)), *changes])


@contextmanager
def serving(*options, python=sys.executable, port=0):
    """Runs `sayso serve`, and gives its address and its process."""
    command = [python, "-m", "sayso", "serve", "--port", str(port), *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("Serving"), line
            yield line.split()[-1], process
        finally:
            process.send_signal(signal.SIGTERM)
