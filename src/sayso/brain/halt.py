"""How any part of the brain ends a request early."""

from sayso.core.events import Result, Stage, Status


class Halt(Exception):
    def __init__(self, status: Status, reply: str, stage: Stage) -> None:
        super().__init__(reply)
        self.result = Result(status, reply, stage)
