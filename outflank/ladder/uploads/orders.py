"""How the site steers the ladder's processes: a line on standard input wakes one, and the input's end stops it."""

import os
import signal
import threading

CANNOT_CHECK_NOW = 75
"""The exit code of a check that the machine has failed. Its standard output has the cause."""


def take_orders() -> threading.Event:
    """Returns the event that each line sets. The end arrives as Ctrl-C, also when the site was killed."""
    woken = threading.Event()

    def listen() -> None:
        while os.read(0, 1024):
            woken.set()
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
    threading.Thread(target=listen, daemon=True).start()
    return woken
