"""`sayso run`."""

import signal
from argparse import Namespace
from contextlib import ExitStack
from importlib.metadata import version

from sayso.cli.main import INTERRUPTED
from sayso.cli.narrator import Narrator
from sayso.cli.output import Output, output
from sayso.core.events import Listener
from sayso.core.files import check_writable
from sayso.core.requests import checked
from sayso.envs.bullet import Disconnected
from sayso.envs.simulation import Simulation
from sayso.models.adapter import find_adapter
from sayso.models.hub import VISION_MODEL, fetch
from sayso.report.record import VIDEO, Recorder

EXIT_STATUS = {"done": 0, "failed": 1, "asked": 3, "refused": 4}


def main(options: Namespace) -> int:
    try:
        return _run(options)
    except Disconnected as error:
        if not options.gui:
            raise
        raise KeyboardInterrupt from error  # shutting the window is a way to stop


def _run(options: Namespace) -> int:
    request = checked(options.request)
    adapter = find_adapter(options.llm)
    with output(options.json) as out, Simulation(options.world, options.seed, options.noise, gui=options.gui) as sim:
        if options.out:
            check_writable(options.out)
        for model in (adapter.base, VISION_MODEL):
            fetch(model)
        from sayso.agent import Agent  # torch is slow to import, so every input is checked first

        with out.console.status("loading the models"):
            agent = Agent(sim.robot, llm=options.llm, listeners=[Narrator(out.console)])
        with ExitStack() as stack:
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: agent.stop()))
            if options.out:
                agent.listeners.append(_record(sim, options, out, stack))
            result = agent.do(request)
        out.summary = {"status": result.status, "reply": result.reply, "object_positions": sim.object_positions()}
    return INTERRUPTED if result.stage == "stop" else EXIT_STATUS[result.status]


def _record(sim: Simulation, options: Namespace, out: Output, stack: ExitStack) -> Listener:
    """Start the log and the film. The report is written when `stack` closes, however the run ends."""
    from sayso.report.page import write_page
    from sayso.report.video import Film

    settings = {"version": version("sayso"), "world": options.world, "seed": options.seed, "noise": options.noise}
    recorder = Recorder(options.out, settings | {"planner": options.llm or "default"})
    stack.callback(lambda: out.console.print(f"Report: {write_page(options.out)}"))
    film = Film(options.out / VIDEO, lambda: sim.time, sim.picture)
    stack.callback(film.close)
    sim.watch(film.tick)
    return recorder
