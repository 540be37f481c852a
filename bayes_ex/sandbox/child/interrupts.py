"""Ends a step in place when the owner says so."""

import os
import signal
from collections.abc import Callable
from types import FrameType

from .. import protocol
from .loops import in_endless_loop


class Interrupted(BaseException):
    """Neither `except Exception` nor `except KeyboardInterrupt` catches this."""


class Interrupts:
    """While this context is open, the owner's signals raise Interrupted."""

    def __init__(self, on_firing: Callable[[], None]) -> None:
        self._on_firing = on_firing
        self._armed = self.fired = self.endless = False

    def listen(self) -> None:
        signal.signal(protocol.INTERRUPT, self._interrupt)
        signal.signal(protocol.INSPECT, self._inspect)

    def __enter__(self) -> None:
        self.listen()  # the last step may have changed the handlers
        self._armed, self.fired, self.endless = True, False, False

    def __exit__(self, *_: object) -> None:
        self._armed = False

    def _interrupt(self, _: int, frame: FrameType | None) -> None:
        if self._armed:
            self.fired = True
            self._on_firing()
            raise Interrupted

    def _inspect(self, number: int, frame: FrameType | None) -> None:
        if self._armed and in_endless_loop(frame):
            if self.endless:  # the loop swallowed the first one
                os._exit(protocol.EXIT_ENDLESS)
            self.endless = True
            self._interrupt(number, frame)
