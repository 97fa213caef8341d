"""It can attach and leave at any time. Without a terminal it prints plain lines until the server goes."""

from outflank.cli.options import Ascii, Connect, OwnKey, ServerKey, Wait
from outflank.monitor.session import watch
from outflank.monitor.terminal import Terminal
from outflank.protocol.address import DEFAULT_ADDRESS, endpoint_of
from outflank.protocol.connection import connect_monitor
from outflank.protocol.keys import read_client_keys


def run(
    connect: Connect = DEFAULT_ADDRESS,
    key: OwnKey = None,
    server_key: ServerKey = None,
    wait: Wait = 10,
    ascii: Ascii = False,
) -> None:
    with connect_monitor(endpoint_of(connect), read_client_keys(key, server_key), wait=wait) as connection:
        watch(connection, Terminal.of_terminal(ascii=ascii))
