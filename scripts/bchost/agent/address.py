"""Where an agent listens, as users write it: HOST or HOST:PORT."""

import socket
from typing import NamedTuple

from ..base.errors import BadInput

DEFAULT_PORT = 7470
LAST_PORT = 65535


def is_port(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= 5 and 1 <= int(text) <= LAST_PORT


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return self.host if self.port == DEFAULT_PORT else f"{self.host}:{self.port}"

    @classmethod
    def parse(cls, text: str) -> "Address":
        host, colon, port = text.strip().partition(":")
        if not host or (colon and not is_port(port)):
            raise BadInput(f"--on {text}: an agent is named as HOST or HOST:PORT, with an IPv4 "
                           f"address or a name, and a port from 1 to {LAST_PORT}")
        return cls(host, int(port) if colon else DEFAULT_PORT)

    def check(self) -> None:
        try:
            socket.getaddrinfo(self.host, self.port, socket.AF_INET)
        except (socket.gaierror, UnicodeError):
            raise BadInput(f"--on {self}: that is neither qemu, linux nor the name of a machine "
                           "that this computer can find") from None
