import json
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import av
import pytest

from sayso.models.hub import LANGUAGE_MODEL, fetch
from sayso.report.record import read_record

ROOT = Path(__file__).parents[2]
REQUEST = "put the red block in the green bowl"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["run", ""], ["empty"]),
        (["run", "x" * 5000], ["5000", "2000"]),
        (["run", REQUEST, "--world", "tabeltop"], ["'tabeltop'", "household"]),
        (["run", REQUEST, "--noise", "loud"], ["'loud'", "realistic"]),
        (["run", REQUEST, "--llm", "smollm"], ["'smollm'", "SmolLM2"]),
        (["run", REQUEST, "--wrold", "blocks"], ["'--wrold'", "--world"]),
        (["run", REQUEST, "--seed", "-1"], ["'-1'"]),
        (["run", REQUEST, "--out", "/dev/null/x"], ["/dev/null/x"]),
        (["run", "put", "it", "down"], ["quotes"]),
        (["run", REQUEST, "--reasoning", "raect"], ["'raect'", "react"]),
        (["run", REQUEST, "--llm", ROOT / "docs"], ["safetensors"]),
        (["plan", "--cases", "none.jsonl"], ["none.jsonl"]),
        (["rnu"], ["'rnu'", "run"]),
        (["eval", "kitchen"], ["'kitchen'", "tabletop"]),
        (["eval", "tabletop", "--episodes", "0"], ["'0'"]),
        (["eval", "tabletop", "--family", "lines"], ["'lines'", "stack_all"]),
    ],
)
def test_bad_input_gives_one_line_before_any_model_loads(sayso, arguments, named):
    ran = sayso(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    (message,) = [line for line in ran.stderr.splitlines() if not line.startswith("import time:")]
    assert (ran.returncode, ran.stdout) == (2, "")
    assert all(words in message for words in named), message
    assert " torch\n" not in ran.stderr


@pytest.fixture
def no_network():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}


def test_a_run_prints_json_and_leaves_a_record_and_then_works_offline(sayso, tmp_path, no_network):
    ran = sayso(
        "run", "put the red block in the bowl", "--world", ROOT / "examples/world.toml", "--json", "--out", "out"
    )
    summary = json.loads(ran.stdout)
    assert (ran.returncode, summary["status"]) == (0, "done")
    assert summary["object_positions"]["wanted"][:2] == pytest.approx([0.55, -0.15], abs=0.04)
    assert re.search(r"step .* say [\d.]+  ground [\d.]+  can [\d.]+", ran.stderr) and "out/report.html" in ran.stderr
    events = read_record(tmp_path / "out")[1]
    with av.open(tmp_path / "out/video.webm") as video:
        assert sum(1 for _ in video.decode()) == pytest.approx(10 * events[-1]["time"], abs=2)
    assert sayso("run", "put the block in the bowl", env=no_network).returncode == 3


def test_no_network_on_first_use_is_explained(sayso, tmp_path, no_network):
    ran = sayso("run", REQUEST, env=no_network | {"HF_HUB_CACHE": str(tmp_path)})
    assert ran.returncode == 2
    assert "needs a network connection" in ran.stderr and "Traceback" not in ran.stderr


def test_ctrl_c_stops_the_robot_and_keeps_the_record(tmp_path):
    command = [sys.executable, "-m", "sayso", "run", "stack all the blocks", "--world", "blocks", "--out", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if line.split()[:1] == ["step"])
        process.send_signal(signal.SIGINT)
        assert "stopped" in process.stdout.read()
    assert process.returncode == 130
    assert read_record(tmp_path)[1][-1]["stage"] == "stop"
    assert "I was stopped" in (tmp_path / "report.html").read_text()


def test_plan_reports_a_malformed_line_and_runs_the_others(sayso, tmp_path):
    places = {"table": ["coke can", "apple"], "trash can": [], "user": [], "gripper": []}
    case = json.dumps({"request": "bin the apple and bring me a soda", "at": "user", "places": places})
    (tmp_path / "my cases.jsonl").write_text(f"{case}\r\n\r\n{{oops\r\n{case}", encoding="utf-8-sig")
    ran = sayso("plan", "--cases", "my cases.jsonl")
    first, bad, last = map(json.loads, ran.stdout.splitlines())
    assert (ran.returncode, bad["status"], bad["moves"], first) == (2, "failed", [], last)
    assert "line 3" in bad["reply"] and "line 3" in ran.stderr
    assert sorted(first["moves"]) == [["apple", "trash can"], ["coke can", "user"]]
    assert first["visits"] == ["table", "trash can", "table", "user"]


def test_chat_is_one_conversation_and_outlives_a_bad_line(sayso, tmp_path):
    lines = ["put the red block in the bowl", "x" * 3000, "", "the green one", "where is it?", "quit", "undo"]
    ran = sayso("chat", "--json", "--out", "out", input="\n".join(lines))
    turns = json.loads(ran.stdout)["turns"]
    assert (ran.returncode, [turn["status"] for turn in turns]) == (0, ["asked", "done", "done"])
    assert "in the green bowl" in turns[2]["reply"] and "too long" in ran.stderr
    assert "where is it?" in (tmp_path / "out/report.html").read_text()


def test_a_model_folder_is_prompted(sayso, tmp_path):
    case = {"request": REQUEST, "places": {"desk": ["red block", "blue block"], "green bowl": []}}
    ran = sayso("plan", "--cases", "-", "--llm", fetch(LANGUAGE_MODEL), input=json.dumps(case))
    assert json.loads(ran.stdout)["plan"][0].startswith("put [the red: block]")


@pytest.mark.parametrize("suite", ["language", "described"])
def test_the_other_suites_run_and_give_an_idle_agent_no_credit_for_work(sayso, suite):
    summary = json.loads(sayso("eval", suite, "--episodes=12", "--agent=idle", "--wordings=tuning", "--json").stdout)
    assert summary["episodes"] == 12
    assert not any(rate for family, rate in summary["families"].items() if family != "harmless")


def test_eval_gives_rates_and_the_command_that_repeats_them(sayso):
    ran = sayso(
        "eval",
        "tabletop",
        "--episodes=4",
        "--family=one_block",
        "--family=absent",
        "--wordings=tuning",
        "--workers=2",
        "--json",
    )
    summary = json.loads(ran.stdout)
    assert (summary["episodes"], summary["false_claims"], summary["families"]) == (4, 0, {"one_block": 1, "absent": 1})
    assert summary["interval"] == [0.51, 1]
    assert "--seed=0 --noise=realistic --wordings=tuning" in summary["command"]


def test_an_agent_that_does_nothing_scores_nothing(sayso):
    summary = json.loads(sayso("eval", "tabletop", "--episodes=20", "--agent=idle", "--json").stdout)
    assert (len(summary["families"]), summary["success"], summary["false_claims"]) == (20, 0, 1)


def test_a_trained_adapter_loads_and_is_not_overwritten(sayso):
    assert json.loads(sayso("train", "planner", "--examples=24", "--out=mine", "--json").stdout)["loss"] > 0
    ran = sayso("run", "hello", "--llm", "mine")  # it has learned too little to plan, but must load and give a status
    assert ran.stdout.splitlines()[-1].split()[0] in ("done", "asked", "failed", "refused"), ran.stderr
    again = sayso("train", "planner", "--examples=24", "--out=mine")
    assert again.returncode == 2 and "already" in again.stderr


def test_the_wheel_runs_outside_the_checkout(sayso, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path / "site", ROOT], check=True
    )
    installed = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    home = subprocess.check_output(
        [sys.executable, "-c", "import sayso; print(sayso.__file__)"], env=installed, text=True
    )
    assert home.startswith(str(tmp_path))
    assert sayso("run", REQUEST, "--out", "out", env=installed).returncode == 0
