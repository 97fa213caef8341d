"""`analyze --summary`: a few tables in place of every game's mistakes, and the worst positions as a suite."""

from pathlib import Path
from typing import Any

from outflank.cli.output import progress_bar, say
from outflank.games.reversi.analysis import Judge, certainty, review
from outflank.games.reversi.losses import PHASES, Summary, name_of
from outflank.games.reversi.records.record import GameRecord
from outflank.games.reversi.suite import obf_line
from outflank.games.terms import COLORS
from outflank.support.files import write_text
from outflank.support.tables import table
from outflank.support.text import counted, plain

_HEADINGS = ("Moves", "Loss", "A move", "Mistakes")
_ROWS_SHOWN = 5
_PLAYERS_IN_DETAIL = 2
_SQUARE_KINDS = {
    **dict.fromkeys(["a1", "h1", "a8", "h8"], "corner"),
    **dict.fromkeys(["b2", "g2", "b7", "g7"], "X-square"),
    **dict.fromkeys(["b1", "g1", "a2", "h2", "a7", "h7", "b8", "g8"], "C-square"),
}


def summarised(
    games: list[tuple[int, GameRecord]], judge: Judge, threshold: float, agent: str | None
) -> Summary:
    """With an `agent`, its opponents' moves are not judged."""
    summary = Summary(threshold)
    with progress_bar("Judging games", len(games)) as progress:
        for number, record in games:
            colors = [color for color in COLORS if agent in (None, name_of(record, color))]
            summary.add(
                number, record, list(review(record.start, record.moves, judge, record.opening, colors))
            )
            progress(summary.games)
    return summary


def document_of(summary: Summary, most_mistakes: int) -> dict[str, Any]:
    agents = [{"name": name, **losses.to_dict(most_mistakes)} for name, losses in summary.players.items()]
    agents.sort(key=lambda agent: agent["mean_loss"])
    return {"threshold": summary.threshold, "game_count": summary.games, "agents": agents}


def as_text(document: dict[str, Any]) -> str:
    agents = document["agents"]
    if not agents:
        return "There are no moves to judge, apart from given openings."
    blocks = [
        f"{counted(document['game_count'], 'game')}. Losses are in discs, and a mistake loses more than "
        f"{document['threshold']:g}. Given openings are not judged."
    ]
    if len(agents) > _PLAYERS_IN_DETAIL:
        rows = [[a["name"], *_cells(a), *(_cells(phase)[2] for phase in a["phases"])] for a in agents]
        blocks.append(table(["Agent", *_HEADINGS, *map(str.capitalize, PHASES)], rows))
        return "\n\n".join([*blocks, "Add --agent NAME for one agent's squares, openings and worst moves."])
    return "\n\n".join(blocks + [block for agent in agents for block in _blocks(agent)])


def _cells(row: dict[str, Any]) -> list[str]:
    mean = "-" if row["mean_loss"] is None else f"{row['mean_loss']:.2f}"
    return [f"{row['moves']:,}", f"{row['loss']:,.0f}", mean, f"{row['mistakes']:,}"]


def _blocks(agent: dict[str, Any]) -> list[str]:
    blocks = [
        plain(f"{agent['name']} loses {agent['mean_loss']:.2f} a move, in {counted(agent['moves'], 'move')}.")
    ]
    for key, heading in (
        ("phase", "Phase"),
        ("square", "Costliest squares"),
        ("opening", "Costliest openings"),
    ):
        rows = [[_label(row[key]), *_cells(row)] for row in agent[f"{key}s"][:_ROWS_SHOWN]]
        blocks.append(table([heading, *_HEADINGS], rows))
    if worst := agent["worst"][:_ROWS_SHOWN]:
        rows = [
            [
                f"game {m['game']}, move {m['number']}",
                m["move"],
                m["best"],
                f"{m['loss']:g}",
                certainty(m["exact"]),
            ]
            for m in worst
        ]
        blocks.append(table(["Worst moves", "Played", "Better", "Loss", "Score is"], rows, left={0, 1, 2, 4}))
    return blocks


def _label(name: str) -> str:
    return f"{name} ({_SQUARE_KINDS[name]})" if name in _SQUARE_KINDS else name


def write_suite(summary: Summary, judge: Judge, most: int, path: Path) -> None:
    mistakes, lines = summary.worst(most), []
    if not mistakes:
        say(f"No move loses more than {summary.threshold:g} discs, so {path} was not written.")
        return
    with progress_bar("Scoring positions", len(mistakes)) as progress:
        for game, player, move in mistakes:
            scores = judge.score_all(move.position)
            origin = f"game {game}, move {move.number}: {plain(player)} played {move.played.move}"
            lines.append(obf_line(move.position, scores, f"{certainty(scores[0].is_exact)}; {origin}"))
            progress(len(lines))
    write_text(path, "".join(lines))
    say(f"Wrote {counted(len(lines), 'position')} to {path}. Try an agent on them with `outflank suite`.")
