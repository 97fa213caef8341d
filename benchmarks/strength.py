"""The champion, and that of any earlier release, against a peer from XOT openings at the peer's own time a move.

The games are played in blocks. After each, the champion's `time` is set so that the two means should meet.
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import fmean, stdev

from benchmarks.measure import DATA, arguments, outflank, run, scratch

options = arguments(
    __doc__,
    "an agent spec",
    release="optional",
    time=0.03,
    games=600,
    block=60,
    jobs=2,
    seed=1,
    openings=DATA / "xot" / "openingslarge.txt",
)


@dataclass
class Contender:
    """One release's champion, with the `time` of its next block and the reports of those that it has played."""

    python: str
    time: float
    reports: list = field(default_factory=list)

    def play_block(self):
        agents = f"champion=champion:time={self.time:.4f}", f"peer={options.peer}"
        event = "--openings", "block.txt", "--games", options.block, "-j", options.jobs, "--seed", 1
        Path("outflank.db").unlink(missing_ok=True)
        self.reports.append(
            run(outflank("match", *agents, *event, "--port", 0, "--json", python=self.python)).json
        )
        own, peers = (self.each_block(name, "seconds_per_move") for name in ("champion", "peer"))
        wanted = fmean(peers) + (sum(peers) - sum(own)) / 2
        self.time *= (max(wanted, fmean(peers) / 2) / own[-1]) ** 0.7

    def each_block(self, name, key):
        return [side[key] for report in self.reports for side in report["standings"] if side["name"] == name]

    def __str__(self):
        scores = self.each_block("champion", "score")
        own, peers = (
            1000 * fmean(self.each_block(name, "seconds_per_move")) for name in ("champion", "peer")
        )
        return (
            f"{fmean(scores):.1%} (standard error {stdev(scores) / len(scores) ** 0.5:.1%}) over "
            f"{len(scores) * options.block} games, margin {fmean(self.each_block('champion', 'mean_margin')):+.1f}, "
            f"{own:.1f} ms a move against {peers:.1f} ({own / peers - 1:+.1%}), "
            f"{sum(len(report['forfeits']) for report in self.reports)} forfeits"
        )


contenders = {"now": Contender(sys.executable, options.time)}
if options.release:
    contenders["release"] = Contender(options.release, options.time)
openings = Random(options.seed).sample(options.openings.read_text().split(), options.games // 2)
with scratch():
    for first in range(0, len(openings), options.block // 2):
        Path("block.txt").write_text("\n".join(openings[first : first + options.block // 2]))
        for contender in contenders.values():
            contender.play_block()
for name, contender in contenders.items():
    print(f"{name}: {contender}")
