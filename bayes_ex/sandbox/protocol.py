"""What the owner, the fork server and a child agree on.

Requests are pickled, since they come from the owner. Whatever a child sends is MessagePack.
"""

import signal
import socket
import struct

LENGTH = struct.Struct("!I")

INTERRUPT = signal.SIGUSR1  # end the step now
INSPECT = signal.SIGUSR2  # end the step if it is in a loop that has no way out
EXIT_ENDLESS = 97  # a child's exit status when such a loop swallows the interruption

BIG_INT, ARRAY, OPAQUE = range(3)  # MessagePack extension codes
ARRAY_KINDS = "biufcU"

MAX_ITEMS = 2_000_000  # in the answers to one step, not counting the insides of arrays
MAX_BYTES = 128 * 2**20  # in the same
MAX_DEPTH = 32
MAX_INT_BITS = 14_000  # Python refuses to print an integer much longer than this
MAX_TEXT = 2000  # characters in an error's message

CUT = "\n[The output was cut here: it is over the limit.]\n"


def send(channel: socket.socket, message: bytes) -> None:
    channel.sendall(LENGTH.pack(len(message)) + message)


def receive(channel: socket.socket) -> bytes:
    """Wait for one message from a trusted peer."""
    (size,) = LENGTH.unpack(_exactly(channel, LENGTH.size))
    return _exactly(channel, size)


def _exactly(channel: socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        if not (part := channel.recv(size - len(data), socket.MSG_WAITALL)):
            raise EOFError
        data += part
    return bytes(data)
