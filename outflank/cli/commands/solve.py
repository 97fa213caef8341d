"""Scores are final margins for the side to move, with perfect play. Games are solved from their last position."""

import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from outflank.cli.options import Encoding, Hash, Json, Threads
from outflank.cli.output import print_json, progress_bar, say
from outflank.games.reversi import Game, Position
from outflank.games.reversi.records.reading import read_games
from outflank.kernels import cache

_ROW = "{:>4} {:>7} {:>5} {:>5} {:>15} {:>9}  {}"


def run(
    file: Annotated[Path, Argument(metavar="FILE", help="Positions in OBF, or any game file.")],
    all_moves: Annotated[bool, Option("--all-moves", help="Score every legal move.")] = False,
    threads: Threads = 1,
    megabytes: Hash = 128,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    positions = [
        Game(game.start, game.moves).position if game.moves else game.start
        for game in read_games(file, encoding=encoding)
    ]
    cache.load("outflank.agents.reversi.champion.search.searcher", say)
    if as_json:
        with progress_bar("Solving", len(positions)) as progress:
            solutions = []
            for position in positions:
                solutions.append(_solve(position, all_moves, threads, megabytes))
                progress(len(solutions))
        print_json(solutions)
        return
    print(_ROW.format("#", "Empties", "Score", "Move", "Nodes", "Seconds", "Line").rstrip())
    for number, position in enumerate(positions, 1):
        found = _solve(position, all_moves, threads, megabytes)
        cells = (f"{found['score']:+d}", found["move"], f"{found['nodes']:,}", f"{found['seconds']:.3f}")
        print(_ROW.format(number, position.empties, *cells, " ".join(found["line"][:8])).rstrip(), flush=True)
        if found.get("moves"):
            scores = "  ".join(f"{move} {score:+d}" for move, score in found["moves"].items())
            print(f"     {scores}", flush=True)


def _solve(position: Position, all_moves: bool, threads: int, megabytes: int) -> dict[str, Any]:
    from outflank.agents.reversi.champion.search.searcher import Limits, Searcher
    from outflank.agents.reversi.champion.weights import shipped_model

    # A table of its own, so that a position's figures do not depend on what came before it.
    useful_megabytes = 2 ** max(position.empties - 18, 0)
    searcher = Searcher(shipped_model(), min(megabytes, useful_megabytes), threads)
    began = time.perf_counter()
    best = searcher.search(position, Limits())
    line = [str(move) for move in searcher.line(position, best)]
    scored = []
    if all_moves:
        scored = [searcher.score_move(position, move, Limits()) for move in position.legal_moves]
    solution = {
        "score": int(best.score),
        "move": "pass" if best.move is None else str(best.move),
        "nodes": best.nodes + sum(found.nodes for found in scored),
        "seconds": round(time.perf_counter() - began, 6),
        "line": line,
    }
    if all_moves:
        best_first = sorted(scored, key=lambda found: -found.score)
        solution["moves"] = {str(found.move): int(found.score) for found in best_first}
    return solution
