"""The `outflank` command. It imports little at the top, so that it can answer Ctrl-C from the first moment."""

import gc
import os
import signal
import sys

INTERRUPTED = 130
# Python's default of 700 slows imports and batched games with collections that find almost nothing.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main() -> None:
    # Some libraries turn a KeyboardInterrupt during their import into another error, or swallow it.
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, _stop_at_once)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from outflank.cli.app import prepare

    run = prepare(sys.argv[1:])
    try:
        signal.signal(signal.SIGINT, usual)
        run()
    except (KeyboardInterrupt, Exception) as error:
        if not _began_as_an_interrupt(error):
            raise
        sys.exit(INTERRUPTED)


def _stop_at_once(*_: object) -> None:
    os.write(2, b"Stopped.\n")
    os._exit(INTERRUPTED)


def _began_as_an_interrupt(error: BaseException | None) -> bool:
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None
