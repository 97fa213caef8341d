"""Finding, building and starting a class's submissions in the sandbox, from one zip, up to the first game.

Of every 20, one is in C, one in Java and one a notebook. The rest are Python, in the shapes of the tests."""

import subprocess
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import psutil

from benchmarks.measure import arguments, outflank, scratch
from tests.submissions import COMPILED, PYTHON, UNREADABLE, as_moodle_gives_it, zipped

options = arguments(__doc__, students=300)
python = cycle(PYTHON.values())
others = [COMPILED["C"], COMPILED["Java"], UNREADABLE["a notebook"][0]]
# Identical submissions would share a build.
students = {
    f"Student {number}": (others[number % 20] if number % 20 < 3 else next(python))
    | {"author.txt": str(number)}
    for number in range(options.students)
}


def megabytes(process):
    """Pages that its processes share count once."""
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total / 2**20


with scratch():
    Path("class.zip").write_bytes(zipped(as_moodle_gives_it(students)))
    command = outflank(
        "ladder", "--submissions", "class.zip", "--baseline", "random", "--sandbox", "--port", 0
    )
    began, peak = time.perf_counter(), 0
    with Path("said").open("w") as said, subprocess.Popen(command, stderr=said, stdout=said) as runner:
        watched = psutil.Process(runner.pid)
        while "Event 1 in" not in (output := Path("said").read_text()) and runner.poll() is None:
            peak = max(peak, megabytes(watched))
            time.sleep(0.1)
        seconds = time.perf_counter() - began
        runner.terminate()
print(output)
print(
    f"{options.students} submissions in {seconds:.1f} s; all the processes together peaked at {peak:.0f} MB"
)
