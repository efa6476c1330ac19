"""An agent in a simulation, as `run` and `chat` set it up."""

import signal
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version

from sayso.cli.narrator import Narrator
from sayso.cli.output import Output
from sayso.cli.preparation import prepare
from sayso.core.events import Listener, Result
from sayso.core.files import check_writable
from sayso.envs.bullet import Disconnected
from sayso.envs.simulation import Simulation
from sayso.models.hub import VISION_MODEL
from sayso.report.record import VIDEO, Recorder


@contextmanager
def session(options: Namespace, out: Output, echo: bool = True) -> Iterator[Callable[[str], Result]]:
    """Gives the function that does a request. Meanwhile Ctrl-C stops the robot, and `out.summary` is kept current."""
    try:
        with Simulation(options.world, options.seed, options.noise, gui=options.gui) as sim, ExitStack() as stack:
            if options.out:
                check_writable(options.out)
            prepare(options, VISION_MODEL)
            from sayso.agent import Agent

            with out.console.status("loading the models"):
                agent = Agent(sim.robot, llm=options.llm, map=options.map, reasoning=options.reasoning)
            agent.listeners.append(Narrator(out.console, echo))
            if options.out:
                agent.listeners.append(_record(sim, options, out, stack))

            def do(request: str) -> Result:
                handler = signal.signal(signal.SIGINT, lambda *_: agent.stop())
                try:
                    result = agent.do(request)
                finally:
                    signal.signal(signal.SIGINT, handler)
                out.summary = {
                    "status": result.status,
                    "reply": result.reply,
                    "object_positions": sim.object_positions(),
                }
                if sim.world.layout == "home":
                    truth = sim.robot_pose(), sim.distance_driven, sim.collisions
                    out.summary |= dict(zip(("robot_pose", "distance_driven", "collisions"), truth, strict=True))
                return result

            yield do
    except Disconnected as error:
        if not options.gui:
            raise
        raise KeyboardInterrupt from error  # shutting the window is a way to stop


def _record(sim: Simulation, options: Namespace, out: Output, stack: ExitStack) -> Listener:
    """Start the log and the film. The report is written when `stack` closes, however the run ends."""
    from sayso.report.page import write_page
    from sayso.report.video import Film

    settings = {"version": version("sayso"), "world": options.world, "seed": options.seed, "noise": options.noise}
    recorder = Recorder(options.out, settings | {"planner": options.llm or "default", "reasoning": options.reasoning})
    stack.callback(lambda: out.console.print(f"Report: {write_page(options.out)}"))
    film = Film(options.out / VIDEO, lambda: sim.time, sim.picture, 6 if sim.world.layout == "home" else 1)
    stack.callback(film.close)
    sim.watch(film.tick)
    return recorder
