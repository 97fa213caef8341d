"""Scores are final margins for the side to move, with perfect play. Games are solved from their last position.
Where the file has scores, any that differ are named."""

import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from outflank.cli.options import Encoding, Hash, Json, Threads
from outflank.cli.output import print_json, progress_bar, say
from outflank.games.reversi import Game, Position, Square
from outflank.games.reversi.records.files import read_games
from outflank.games.reversi.suite import ScoredPosition
from outflank.kernels import cache
from outflank.support.errors import OutflankError

_ROW = "{:>4} {:>7} {:>5} {:>5} {:>15} {:>9}  {}"


def run(
    file: Annotated[Path, Argument(metavar="FILE", help="Positions in OBF, or any game file.")],
    all_moves: Annotated[bool, Option("--all-moves", help="Score every legal move.")] = False,
    check: Annotated[
        bool, Option("--check", help="Exit with code 1 if a score differs from the file's.")
    ] = False,
    threads: Threads = 1,
    megabytes: Hash = 128,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    positions = [
        (Game(game.start, game.moves).position if game.moves else game.start, ScoredPosition.of(game))
        for game in read_games(file, encoding=encoding)
    ]
    if check and not any(scored and not scored.is_estimated for _, scored in positions):
        raise OutflankError(f"{file} has no exact scores, so there is nothing for --check to compare")
    cache.load("outflank.agents.reversi.champion.search.searcher", say)
    solving = (
        _compared(_solve(position, all_moves, threads, megabytes), scored) for position, scored in positions
    )
    solutions = []
    if as_json:
        with progress_bar("Solving", len(positions)) as progress:
            for found in solving:
                solutions.append(found)
                progress(len(solutions))
        print_json(solutions)
    else:
        print(_ROW.format("#", "Empties", "Score", "Move", "Nodes", "Seconds", "Line").rstrip())
        for (position, _), found in zip(positions, solving, strict=True):
            solutions.append(found)
            print(_as_text(len(solutions), position, found), flush=True)
    compared = [found for found in solutions if found["expected"] is not None]
    if differing := sum(bool(found["differences"]) for found in compared):
        say(
            f"Warning: the answer differs from the file's in {differing:,} of {len(compared):,} scored positions."
        )
        if check:
            raise Exit(1)
    elif check:
        say(f"The answer agrees with the file's in {len(compared):,} of {len(compared):,} scored positions.")


def _compared(found: dict[str, Any], scored: ScoredPosition | None) -> dict[str, Any]:
    if scored is None or scored.is_estimated:
        return found | {"expected": None, "differences": []}
    best = None if found["move"] == "pass" else Square(found["move"])
    moves = {Square(move): score for move, score in found.get("moves", {}).items()}
    return found | {"expected": scored.score, "differences": scored.differences(found["score"], best, moves)}


def _as_text(number: int, position: Position, found: dict[str, Any]) -> str:
    cells = (f"{found['score']:+d}", found["move"], f"{found['nodes']:,}", f"{found['seconds']:.3f}")
    lines = [_ROW.format(number, position.empties, *cells, " ".join(found["line"][:8])).rstrip()]
    if found.get("moves"):
        lines.append("  ".join(f"{move} {score:+d}" for move, score in found["moves"].items()))
    if found["differences"]:
        lines.append(f"This differs: {'; '.join(found['differences'])}.")
    return "\n     ".join(lines)


def _solve(position: Position, all_moves: bool, threads: int, megabytes: int) -> dict[str, Any]:
    from outflank.agents.reversi.champion.search.model import shipped_model
    from outflank.agents.reversi.champion.search.searcher import Limits, Searcher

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
