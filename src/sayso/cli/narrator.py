"""A listener that tells the run in the terminal as it happens."""

from rich.console import Console
from rich.text import Text

from sayso.core.events import Event

_STYLES = {"done": "bold green", "failed": "bold red", "asked": "bold yellow", "refused": "bold red"}


class Narrator:
    def __init__(self, console: Console, echo: bool, dry_run: bool = False) -> None:
        """Without `echo` it leaves out each request, which the person has just typed."""
        self._console, self._echo = console, echo
        self._dry_run = dry_run
        self._seen: list[str] | None = None
        self._sought = ""

    def __call__(self, event: Event) -> None:
        data = event.data
        match event.kind:
            case "request" if self._echo:
                self._line("you", data["text"], "bold")
            case "plan":
                for step in data["steps"]:
                    self._line("plan", step["text"], note=f"say {step['say']:.2f}")
            case "look" if (names := sorted(thing["name"] for thing in data["things"])) != self._seen and not data[
                "held"
            ]:
                self._seen = names
                self._line("see", ", ".join(names) or "an empty table")
            case "search" if data["for"] != self._sought:
                self._sought = data["for"]
                self._line("search", f"for the {data['for']}")
            case "thought":
                self._line("think", data["text"])
            case "study":
                self._line("look", f"closer at the {data['thing']}")
            case "choice":
                for number, option in enumerate(data["options"]):
                    scores = "  ".join(f"{name} {option[name]:.2f}" for name in ("say", "ground", "can"))
                    if not option["feasible"]:
                        self._line("can't", f"{option['text']}: {option['reason']}", "yellow", scores)
                    elif number == 0:
                        self._line("would" if self._dry_run else "step", option["text"], "bold cyan", scores)
            case "outcome" if not data["ok"]:
                self._line("felt", data["reason"], "yellow")
            case "check" if not self._dry_run:
                self._line(
                    "check", f"{sum(goal['met'] for goal in data['goals'])} of {len(data['goals'])} seen in place"
                )
            case "result":
                self._line(data["status"], data["reply"], _STYLES[data["status"]])

    def _line(self, label: str, words: str, style: str = "dim", note: str = "") -> None:
        self._console.print(Text.assemble((f"{label:>7}  ", style), words, (f"   {note}" if note else "", "dim")))
