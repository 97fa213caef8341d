"""The coordinator's connection to Dask."""

import logging
import pkgutil
import re
import secrets
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import distributed

from outflank.execution.processes.orders import child_environment, python_module
from outflank.games.checked_state import RulesError
from outflank.protocol.address import DEFAULT_HOST
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.text import exit_reason, shorten
from outflank.version import __version__

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 0.5
_dask: Any = distributed


class WorkerGoneError(Exception):
    """A worker left before its task was done."""


class Cluster:
    """A connected Dask client: its workers, and the tasks given to them. `connect` makes one."""

    def __init__(self, client: Any, name: str) -> None:
        self.client, self.name = client, name
        self._threads: dict[str, int] = {}
        self._recount_due = 0.0

    def workers(self) -> dict[str, int]:
        """The threads of each one that is connected."""
        if time.monotonic() > self._recount_due:
            try:
                if self.client.status != "running":
                    raise ConnectionError
                self._threads = self.client.sync(
                    self.client.scheduler.ncores, callback_timeout=3 * _CONNECT_SECONDS
                )
            except (OSError, RuntimeError, AttributeError):  # a lost client may have no scheduler at all
                raise self.lost() from None
            self._recount_due = time.monotonic() + _RECOUNT_SECONDS
        return self._threads

    def lost(self) -> OutflankError:
        return OutflankError(f"lost the Dask scheduler at {self.name}")

    def submit(self, worker: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """The task is tied to its worker, so Dask never runs it elsewhere behind our back."""
        try:
            key = f"outflank-{secrets.token_hex(8)}"
            # One bound callable, or Dask would search the arguments for tasks of its own.
            return self.client.submit(partial(function, *arguments), key=key, workers=[worker])
        except Exception as error:
            if self.client.status != "running":
                raise self.lost() from error
            raise

    def outcome(self, worker: str, future: Any) -> Any:
        """The result, or None if it is not there yet."""
        if future.status == "finished":
            with suppress(TimeoutError, CancelledError):
                return future.result(timeout=_CONNECT_SECONDS)
        if future.status == "error" and not isinstance(error := future.exception(), _dask.KilledWorker):
            if isinstance(error, RulesError):
                raise RulesError(str(error))
            raise OutflankError(f"the worker {worker} failed: {shorten(str(error), 500)}")
        if future.status in ("error", "cancelled") or worker not in self.workers():
            raise WorkerGoneError
        return None

    def version_problem(self, worker: str) -> str | None:
        """Asked through the standard library, because the worker may have no Outflank at all."""
        try:
            name = "outflank.version:__version__"
            found = self.client.run(pkgutil.resolve_name, name, workers=[worker], on_error="return").get(
                worker
            )
        except (OSError, KeyError):
            raise WorkerGoneError from None
        if isinstance(found, OSError) or found is None:
            raise WorkerGoneError
        if isinstance(found, Exception):
            return "has no Outflank"
        return None if found == __version__ else f"has Outflank {found}, and this is {__version__}"


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """To a scheduler's address, or with `local:N` to N workers that live as long as the context."""
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we report its failures ourselves
    with ExitStack() as stack:
        scheduler = address
        if count := re.fullmatch(r"local:([1-9]\d{0,2})", address):
            scheduler = stack.enter_context(_local_scheduler())
        elif address.partition(":")[0] == "local":
            raise OutflankError(f"a local cluster is local:N, with N from 1 to 999 workers, not {address!r}")
        try:
            _dask.comm.get_address_host_port(scheduler)  # the client would retry a bad one until it timed out
            client = _dask.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except OSError:
            raise OutflankError(f"no Dask scheduler answers at {address}") from None
        except ValueError as error:
            raise OutflankError(f"{address!r} is not a Dask scheduler's address: {error}") from None
        stack.callback(_close, client)
        if count:
            stack.enter_context(_local_workers(client, int(count[1])))
        yield Cluster(client, address)


@contextmanager
def _local_scheduler() -> Iterator[str]:
    with _dask.LocalCluster(
        n_workers=0,
        host=DEFAULT_HOST,
        dashboard_address=f"{DEFAULT_HOST}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    ) as cluster:
        yield cluster.scheduler_address


@contextmanager
def _local_workers(client: Any, count: int) -> Iterator[None]:
    """Dask would start them with multiprocessing, which runs the caller's script again in each."""
    with tempfile.TemporaryDirectory(prefix="outflank-workers-", ignore_cleanup_errors=True) as folder:
        command = python_module(
            "distributed.cli.dask_worker",
            client.scheduler.address,
            *("--host", DEFAULT_HOST, "--nthreads", "1", "--no-nanny", "--local-directory", folder),
            *("--no-dashboard", "--dashboard-address", f"{DEFAULT_HOST}:0", "--death-timeout", "60"),
        )
        silent: Any = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        workers: list[subprocess.Popen[bytes]] = []
        try:
            for _ in range(count):  # in sessions of their own, so that Ctrl-C reaches only the runner
                workers.append(
                    subprocess.Popen(command, env=child_environment(), **system.OWN_SESSION, **silent)
                )
            while len(client.nthreads()) < count:
                if ended := [worker.returncode for worker in workers if worker.poll() is not None]:
                    raise OutflankError(f"a local Dask worker {exit_reason(ended[0])} as it started")
                time.sleep(0.05)
            yield
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def _close(client: Any) -> None:
    with suppress(OSError):
        client.close(timeout=_CONNECT_SECONDS)
