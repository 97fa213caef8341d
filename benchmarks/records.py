"""Reading all of WTHOR: the time, the memory beside that for one year, every recorded score, and each writer's time."""

import json
from pathlib import Path

from benchmarks.measure import DATA, arguments, outflank, run, scratch

HEADER_BYTES, GAME_BYTES, SCORE_OFFSET = 16, 68, 6

options = arguments(__doc__, folder=DATA / "wthor")
files = sorted(options.folder.absolute().glob("*.wtb"))
with scratch():
    largest = run(outflank("convert", max(files, key=lambda file: file.stat().st_size), "-o", "one.jsonl"))
    everything = run(outflank("convert", *files, "-o", "all.jsonl"))
    margins = [json.loads(line)["margin"] for line in Path("all.jsonl").read_text().splitlines()]
recorded = []
for file in files:
    black_discs = file.read_bytes()[HEADER_BYTES + SCORE_OFFSET :: GAME_BYTES]
    recorded += [2 * discs - 64 for discs in black_discs]
assert all(margin in (None, stated) for margin, stated in zip(margins, recorded, strict=True))
print(f"{len(margins):,} games converted in {everything.seconds:.1f} s; {margins.count(None)} are unfinished")
print(f"{max(everything.megabytes):.0f} MB, and {max(largest.megabytes):.0f} MB for the largest year alone")

with scratch():
    seconds = {
        extension: run(outflank("convert", *files[-5:], "-o", f"games{extension}")).seconds
        for extension in (".jsonl", ".sgf", ".ggf", ".pgn")
    }
print(
    "beside JSON Lines:",
    ", ".join(f"{name} {taken / seconds['.jsonl']:.1f}x" for name, taken in seconds.items()),
)
