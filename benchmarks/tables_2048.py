"""Building the 2048 champion's tables from nothing: time, memory and disk."""

import os
from pathlib import Path

from benchmarks.measure import arguments, outflank, run, scratch

options = arguments(__doc__, size="small")
with scratch():
    environment = os.environ | {"OUTFLANK_CACHE": str(Path.cwd())}
    built = run(outflank("train", "tables", "--size", options.size), env=environment)
    disk = sum(path.stat().st_size for path in Path().glob("*/*.table"))
print(
    f"{options.size}: {built.seconds:.0f} s with compiling, at most {max(built.megabytes) * 2**20 / 1e9:.2f} GB of "
    f"memory, {disk / 1e9:.2f} GB of disk"
)
