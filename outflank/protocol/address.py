"""Addresses as people write them, and as ZeroMQ wants them."""

import ipaddress
import os
import socket

from outflank.support.errors import OutflankError

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 5577
DEFAULT_ADDRESS = f"{DEFAULT_HOST}:{DEFAULT_PORT}"


def join(host: str, port: int | str) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def resolve(host: str) -> str:
    """The host's numeric address, IPv4 if it has one."""
    try:
        found = socket.getaddrinfo("0.0.0.0" if host == "*" else host.strip("[]"), None)
    except (OSError, UnicodeError) as error:
        raise OutflankError(f"cannot find the host {host!r}") from error
    return str(min(found, key=lambda entry: entry[0] != socket.AF_INET)[4][0])


def is_loopback(host: str) -> bool:
    return ipaddress.ip_address(resolve(host)).is_loopback


def endpoint_of(address: str) -> str:
    """From `HOST:PORT`, `HOST` or `PORT`."""
    text = address.removeprefix("tcp://")
    host, colon, port = text.rpartition(":")
    if not text.isdecimal() and (not colon or text.endswith("]")):
        host, port = text, str(DEFAULT_PORT)
    if not (port.isdecimal() and 0 < int(port) < 65536):
        raise OutflankError(f"{address!r} is not an address: write HOST:PORT, such as {DEFAULT_ADDRESS}")
    return f"tcp://{join(resolve(host or DEFAULT_HOST), int(port))}"


def listen(host: str, port: int) -> socket.socket:
    """A socket for an HTTP server."""
    numeric = resolve(host)
    try:
        listener = socket.create_server(
            (numeric, port), family=socket.AF_INET6 if ":" in numeric else socket.AF_INET
        )
    except OSError as error:
        raise OutflankError(f"cannot listen on {join(host, port)}: {os.strerror(error.errno or 0)}") from None
    # Connections inherit it. Without it each answer's body waits 40 ms for the headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
