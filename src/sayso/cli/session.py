"""An agent with its robot, as `run` and `chat` set it up."""

import signal
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from sayso.bridge.client import connect
from sayso.cli.narrator import Narrator
from sayso.cli.output import Output
from sayso.cli.preparation import prepare
from sayso.core.errors import BadInput
from sayso.core.events import Listener, Result
from sayso.core.files import check_writable
from sayso.models.hub import VISION_MODEL
from sayso.report.record import VIDEO, Recorder

if TYPE_CHECKING:
    from sayso.envs.simulation import Simulation


@contextmanager
def session(options: Namespace, out: Output, echo: bool = True) -> Iterator[Callable[[str], Result]]:
    """Gives the function that does a request. Meanwhile Ctrl-C stops the robot, and `out.summary` is kept current."""
    if options.robot and (options.config or options.gui):
        raise BadInput("--config and --gui are for a simulation, and do not go with --robot")
    options.world = options.world or ("small" if options.config else "tabletop")
    with ExitStack() as stack:
        sim = None if options.robot else stack.enter_context(_simulation(options))
        robot = sim.robot if sim else stack.enter_context(connect(options.robot))
        if options.out:
            check_writable(options.out)
        prepare(options, VISION_MODEL)
        from sayso.agent import Agent

        with out.console.status("loading the models"):
            agent = Agent(robot, llm=options.llm, map=options.map, reasoning=options.reasoning, dry_run=options.dry_run)
        agent.listeners.append(Narrator(out.console, echo, options.dry_run))
        if options.out:
            agent.listeners.append(_record(sim, options, out, stack))

        def do(request: str) -> Result:
            handler = signal.signal(signal.SIGINT, lambda *_: agent.stop())
            try:
                result = agent.do(request)
            finally:
                signal.signal(signal.SIGINT, handler)
            out.summary = {"status": result.status, "reply": result.reply} | (_truth(sim) if sim else {})
            return result

        yield do


@contextmanager
def _simulation(options: Namespace) -> Iterator["Simulation"]:
    from sayso.envs.bullet import Disconnected
    from sayso.envs.simulation import Simulation

    try:
        with Simulation(options.world, options.seed, options.noise, config=options.config, gui=options.gui) as sim:
            yield sim
    except Disconnected as error:
        if not options.gui:
            raise
        raise KeyboardInterrupt from error  # shutting the window is a way to stop


def _truth(sim: "Simulation") -> dict[str, Any]:
    truth: dict[str, Any] = {"object_positions": sim.object_positions()}
    if sim.world.layout == "home":
        truth |= {"robot_pose": sim.robot_pose(), "distance_driven": sim.distance_driven, "collisions": sim.collisions}
    return truth


def _record(sim: "Simulation | None", options: Namespace, out: Output, stack: ExitStack) -> Listener:
    """Start the log and the film. The report is written when `stack` closes, however the run ends."""
    from sayso.report.page import write_page
    from sayso.report.video import Film

    where = {"world": options.world, "seed": options.seed, "noise": options.noise} if sim else {"robot": options.robot}
    manner = {"planner": options.llm or "default", "reasoning": options.reasoning}
    recorder = Recorder(options.out, {"version": version("sayso"), **where, **manner})
    stack.callback(lambda: out.console.print(f"Report: {write_page(options.out)}"))
    if sim:
        film = Film(options.out / VIDEO, lambda: sim.time, sim.picture, 6 if sim.world.layout == "home" else 1)
        stack.callback(film.close)
        sim.watch(film.tick)
    return recorder
