"""A page for each student, to hand back."""

import math
import re
from collections.abc import Callable
from pathlib import Path

from outflank.agents.names import free_name
from outflank.event.entrants import spec_of
from outflank.event.public import PublicEvent
from outflank.reports import agent_text
from outflank.reports.agent import AgentReports
from outflank.reports.page import MOST_SCORED_MOVES, templates
from outflank.reports.public import public_results
from outflank.reports.viewer import viewer_data
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant
from outflank.support.errors import OutflankError
from outflank.support.files import portable_name, write_text
from outflank.support.text import for_the_system

_MOST_GAMES = 1000
_MOST_FRAMES = 20_000


def check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise OutflankError(f"cannot write feedback in {folder}, because it is not a folder")


def write_feedback(event: StoredEvent, folder: Path, progress: Callable[[int, int], None]) -> int:
    """Returns how many pages there are."""
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    reports = AgentReports(event, public_results(PublicEvent(event.database, event.id)))
    template = templates().get_template("agent.html")
    owners, taken = list(reports.owners()), set[str]()
    game_script = event.rules.page_script()
    moves_in_a_game = event.games.total_moves() / max(1, reports.results.games)
    most_games = _MOST_GAMES if game_script else min(_MOST_GAMES, _MOST_FRAMES / max(1, moves_in_a_game))
    for done, (name, entrant) in enumerate(owners):
        progress(done, len(owners))
        report = reports.of(entrant)
        played = report.standing.games if report.standing else 0
        games = event.games.outlines(
            max(1, math.ceil(played / most_games)), reports.shown_version(entrant).number
        )
        # A reason can quote an agent's own messages, so a page has none of another student's.
        reasons = reports.own_reasons(reports.shown_version(entrant))
        with_scores = len(games) * moves_in_a_game <= MOST_SCORED_MOVES / 5
        page = template.render(
            report=report,
            text=agent_text,
            tables=agent_text.tables(report, reports),
            players=event.player_count,
            played=played,
            game_script=game_script,
            data=viewer_data(event, games, reports.shown, reasons, with_scores=with_scores),
        )
        write_text(
            folder
            / f"{_file_name(name if spec_of(entrant).submission else report.name, entrant, taken)}.html",
            page,
            sync=False,
        )
    return len(owners)


def _file_name(name: str, entrant: Entrant, taken: set[str]) -> str:
    """With the course system's id. No two differ only in case, which some file systems ignore."""
    submission = spec_of(entrant).submission
    if submission and submission.id:
        name = f"{submission.student}_{submission.id[-20:]}"
    safe = re.sub(r"[^\w (),.=-]|^[.-]", "_", for_the_system(name)).encode()[:200].decode(errors="ignore")
    safe = portable_name(safe)
    unique = free_name(safe.casefold(), taken)
    taken.add(unique)
    return safe if unique == safe.casefold() else unique
