"""The messages and size limits that the grader, the fork server and a child share.

The grader and the server send pickles. A child is not trusted, so it sends MessagePack.
"""

import signal
import socket
import struct
from enum import Enum, IntEnum

LENGTH = struct.Struct("!I")  # goes before each message from a child
INTERRUPT = signal.SIGUSR1  # tells a child to end its step
ENDLESS_EXIT = signal.SIGXCPU  # a child ends itself with this in a loop that cannot be left
ENDLESS = "It ran out of time: a `while` loop in it has no way to end."


class ServerCommand(bytes, Enum):
    SET_UP = b"s"
    FORK = b"f"
    REAP = b"r"


class ExtensionCode(IntEnum):
    """The MessagePack extension types that carry what plain MessagePack cannot."""

    BIG_INT = 0
    ARRAY = 1
    OPAQUE = 2


ARRAY_KINDS = "biufcU"

MAX_ITEMS = 2_000_000  # in the answers to one step, not counting the insides of arrays
MAX_BYTES = 128 * 2**20  # in the same
MAX_DEPTH = 32
MAX_INT_BITS = 14_000  # Python refuses to print an integer much longer than this
MAX_TEXT = 2000  # characters in an error's message

CANNOT_CONFINE = "cannot confine: "  # starts a child's first message, if the system is at fault
CUT = "\n[The output was cut here: it is over the limit.]\n"


def send(channel: socket.socket, message: bytes) -> None:
    channel.sendall(LENGTH.pack(len(message)) + message)
