"""A forced pass uses one ply, and a finished game counts once at every greater depth."""

from typing import Annotated

from typer import Argument

from outflank.cli.output import say
from outflank.kernels import cache


def run(
    depth: Annotated[int, Argument(min=0, max=60, metavar="DEPTH", help="Plies from the start.")],
) -> None:
    print(f"perft {depth}: {cache.load('outflank.agents.reversi.perft', say).perft(depth)}")
