"""A position is solved if the agent's move has the file's best score. A move that the file does not list is scored by
the champion."""

from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from outflank.agents.spec import parse_one
from outflank.cli.loading import champion_judge
from outflank.cli.options import Encoding, Json, OneSpec, Seed, number_option
from outflank.cli.output import print_json, progress_bar, say
from outflank.client.serving.agent_process import AgentProcess
from outflank.client.serving.answerers import TimedAnswerer
from outflank.execution.processes.launcher import compile_kernels
from outflank.games.reversi import Square
from outflank.games.reversi.analysis import Judge
from outflank.games.reversi.records.files import read_games
from outflank.games.reversi.suite import ScoredPosition
from outflank.games.spec import DEFAULT_RULES
from outflank.support.errors import OutflankError
from outflank.support.tables import table
from outflank.support.text import counted, duration, plain, shorten

_JUDGE_DEPTH, _JUDGE_EXACT = 12, 26
_DAY = 86_400


def run(
    spec: OneSpec,
    file: Annotated[Path, Argument(metavar="FILE.obf", help="Positions, each with the scores of its moves.")],
    move_time: Annotated[float | None, number_option(0.001, _DAY, "Seconds for each position.")] = None,
    hang_timeout: Annotated[
        float, number_option(0.001, _DAY, "Seconds until a position without --move-time is given up.")
    ] = 60,
    exact: Annotated[
        int, Option(min=0, max=60, metavar="N", help="Solve an unlisted move from so many empty squares.")
    ] = _JUDGE_EXACT,
    seed: Seed = 0,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    agent, positions = parse_one(spec), _positions_in(file, encoding)
    compile_kernels([agent], DEFAULT_RULES, say)
    judge = cache(partial(champion_judge, _JUDGE_DEPTH, exact))
    answerer, rows = partial(TimedAnswerer, seconds=move_time), []
    with (
        closing(AgentProcess(agent, DEFAULT_RULES, answerer, move_time or hang_timeout, seed)) as process,
        progress_bar("Positions", len(positions)) as progress,
    ):
        for number, scored in enumerate(positions, 1):
            rows.append({"number": number, **_tried(process, scored, judge)})
            progress(number)
    losses = [row["loss"] for row in rows if row["loss"] is not None]
    document = {
        "agent": agent.name,
        "positions": len(rows),
        "solved": sum(row["solved"] for row in rows),
        "failed": len(rows) - len(losses),
        "mean_loss": round(sum(losses) / len(losses), 3) if losses else None,
        "seconds": round(sum(row["seconds"] or 0 for row in rows), 6),
        "rows": rows,
    }
    if json:
        print_json(document)
    else:
        print(_as_text(document))


def _positions_in(file: Path, encoding: str | None) -> list[ScoredPosition]:
    positions = []
    for number, record in enumerate(read_games(file, encoding=encoding), 1):
        if (scored := ScoredPosition.of(record)) is None:
            raise OutflankError(
                f"{file}: entry {number} has no scores. A suite has lines such as `POSITION X; G8:+18; H1:+12;`, "
                "which `outflank analyze --summary -o worst.obf` writes"
            )
        if not scored.position.legal_moves:
            raise OutflankError(f"{file}: in position {number}, the side to move has no move to choose")
        positions.append(scored)
    return positions


def _tried(process: AgentProcess, scored: ScoredPosition, judge: Callable[[], Judge]) -> dict[str, Any]:
    row = {
        "position": str(scored.position),
        "empties": scored.position.empties,
        "best": list(map(str, scored.best_moves)),
        "best_score": scored.score,
        "solved": False,
        **dict.fromkeys(["move", "loss", "loss_from", "seconds", "score", "depth", "nodes", "error"]),
    }
    try:
        choice, seconds = process.ask("move", scored.position)
    except OutflankError as error:
        return row | {"error": str(error)}
    loss, source = scored.loss_of(Square(choice.move), judge)
    return row | {
        "solved": loss == 0 and source != "estimated",
        "move": str(Square(choice.move)),
        "loss": loss,
        "loss_from": source,
        "seconds": round(seconds, 6),
        "score": choice.score,
        "depth": choice.depth,
        "nodes": choice.nodes,
    }


def _as_text(document: dict[str, Any]) -> str:
    rows = [
        [
            *(str(row["number"]), str(row["empties"]), " ".join(row["best"]), f"{row['best_score']:+d}"),
            row["move"] or "-",
            "-" if row["error"] else f"{'about ' if row['loss_from'] == 'estimated' else ''}{row['loss']:g}",
            "-" if row["error"] else duration(row["seconds"]),
            shorten(row["error"] or "", 100),
        ]
        for row in document["rows"]
    ]
    verdict = (
        f"{document['agent']} solved {document['solved']:,} of {counted(document['positions'], 'position')}"
    )
    if document["mean_loss"] is not None:
        verdict += (
            f" in {duration(document['seconds'])}, and lost {document['mean_loss']:.2f} discs a position"
        )
    if document["failed"]:
        verdict += f". It gave no legal move in {document['failed']:,}, which the loss and the time leave out"
    headings = ["#", "Empties", "Best", "Score", "Played", "Loss", "Time", ""]
    return f"{table(headings, rows, left={2, 4, 7})}\n\n{plain(verdict)}."
