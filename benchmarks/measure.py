"""Running whole processes and watching them."""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import psutil

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"
BOT = ROOT / "examples" / "random_bot.py"


def outflank(*arguments, python=sys.executable):
    return [python, "-m", "outflank", *map(str, arguments)]


def bots(games, *options):
    """The command for a match between two random bots."""
    return outflank(
        "match", f"a={BOT}", f"b={BOT}", "--games", games, "--seed", 1, "--port", 0, "--json", *options
    )


def peer(template, **values):
    """The command of another program, with `values` in the place of its {names}."""
    return [word.format(**values) for word in shlex.split(template)]


def arguments(description, peer_help=None, *, release=None, **defaults):
    """Parses the command line. Each of `defaults` is a flag, and `peer_help` adds a required --peer.

    With `release`, it has --release too, which is "required" or "optional".
    """
    parser = argparse.ArgumentParser(description=description)
    if peer_help:
        parser.add_argument("--peer", required=True, help=peer_help)
    if release:
        parser.add_argument(
            "--release",
            required=release == "required",
            help="the Python that has an earlier release installed",
        )
    for name, default in defaults.items():
        kind = Path if isinstance(default, Path) else type(default)
        parser.add_argument(f"--{name}", type=kind, default=default)
    options = parser.parse_args()
    if release and options.release and _package_of(options.release) == _package_of(sys.executable):
        parser.error("--release imports the same Outflank as this Python. Is PYTHONPATH set?")
    return options


def _package_of(python):
    return run([python, "-P", "-c", "import outflank; print(outflank.__file__)"]).output


def alternating(ours, theirs, rounds):
    """Compares two functions that each measure a rate. They take turns to go first, as the machine's speed drifts."""
    rates = {ours: [], theirs: []}
    for number in range(rounds):
        for side in (ours, theirs) if number % 2 else (theirs, ours):
            rates[side].append(side())
    ratios = [own / other for own, other in zip(*rates.values(), strict=True)]
    return (
        f"{median(rates[ours]):,.0f} against {median(rates[theirs]):,.0f} a second, {median(ratios):.2f}x "
        f"(each round: {', '.join(f'{ratio:.2f}' for ratio in ratios)})"
    )


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        yield


@dataclass
class Run:
    """What `run` measured of one finished process, and its standard output."""

    seconds: float = 0.0
    output: str = ""
    megabytes: list[float] = field(default_factory=list)
    """Of the process itself, ten times a second."""
    cpu_seconds: float = 0.0

    @property
    def json(self):
        return json.loads(self.output)


def run(command, text="", **options):
    result, began = Run(), time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors, "text": True}
        with subprocess.Popen(command, **pipes, **options) as process:
            watched = psutil.Process(process.pid)
            while True:
                try:
                    result.output = process.communicate(text, timeout=0.1)[0]
                    break
                except subprocess.TimeoutExpired:
                    text = None
                    with suppress(psutil.Error):
                        result.megabytes.append(watched.memory_info().rss / 2**20)
                        result.cpu_seconds = sum(watched.cpu_times()[:2])
        result.seconds = time.perf_counter() - began
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{shlex.join(command)} failed:\n{errors.read()}")
    return result


@contextmanager
def serving():
    """The site for the working folder's database, as its process and its port."""
    with subprocess.Popen(outflank("serve", "--port", 0), stderr=subprocess.PIPE, text=True) as site:
        try:
            yield psutil.Process(site.pid), int(re.search(r":(\d+)/", site.stderr.readline())[1])
        finally:
            site.terminate()
