"""A page for each student, to hand back."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from outflank.agents.names import free_name
from outflank.agents.spec import Submission
from outflank.event.entrants import spec_of
from outflank.reports import agent_text
from outflank.reports.agent import AgentReports
from outflank.reports.page import MOST_SCORED_MOVES, templates
from outflank.reports.viewer import viewer_data, views_of
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant
from outflank.support.errors import OutflankError
from outflank.support.files import check_writable, portable_name, replacing, write_text
from outflank.support.text import for_the_system

_MOST_GAMES = 1000
_MOST_FRAMES = 20_000


def _is_a_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def check_folder(folder: Path) -> None:
    if _is_a_zip(folder):
        check_writable(folder)
    elif folder.exists() and not folder.is_dir():
        raise OutflankError(f"cannot write feedback in {folder}, because it is not a folder")


def write_feedback(event: StoredEvent, folder: Path, progress: Callable[[int, int], None]) -> int:
    """Returns how many pages there are. If `folder` is named like a zip, it is the one that Moodle takes back."""
    check_folder(folder)
    count = 0
    with ExitStack() as stack:
        archive = None
        if _is_a_zip(folder):
            archive = stack.enter_context(ZipFile(stack.enter_context(replacing(folder)), "w", ZIP_DEFLATED))
        else:
            folder.mkdir(parents=True, exist_ok=True)
        for name, submission, page in _pages(event, progress):
            count += 1
            if archive is None:
                write_text(folder / f"{name}.html", page, sync=False)
            elif submission and submission.label:
                archive.writestr(f"{submission.label}/feedback.html", page)
            else:
                archive.writestr(f"{name}.html", page)
    return count


def _pages(
    event: StoredEvent, progress: Callable[[int, int], None]
) -> Iterator[tuple[str, Submission | None, str]]:
    """Each with the name for its file, and the submission that it is about."""
    reports = AgentReports(event, is_public=True)
    template = templates().get_template("agent.html")
    owners, taken = list(reports.owners()), set[str]()
    game_script = event.rules.page_script()
    moves_in_a_game = event.games.total_moves() / max(1, event.games.count())
    frames_in_a_game = moves_in_a_game * (1 + len(views_of(event)))
    most_games = _MOST_GAMES if game_script else min(_MOST_GAMES, _MOST_FRAMES / max(1, frames_in_a_game))
    for done, (name, entrant) in enumerate(owners):
        progress(done, len(owners))
        report = reports.of(entrant)
        played = report.standing.games if report.standing else 0
        number = reports.shown_version(entrant).number
        games = event.games.of_entrants([number]).outlines(max(1, math.ceil(played / most_games)), number)
        # A reason can quote an agent's own messages, so a page has none of another student's.
        reasons = reports.own_reasons(reports.shown_version(entrant))
        with_scores = len(games) * moves_in_a_game <= MOST_SCORED_MOVES / 5
        page = template.render(
            report=report,
            text=agent_text,
            tables=agent_text.tables(report, reports),
            event=reports.heading,
            played=played,
            game_script=game_script,
            data=viewer_data(event, games, reports.shown, reasons, with_scores=with_scores),
        )
        submission = spec_of(entrant).submission
        yield _file_name(name if submission else report.name, entrant, taken), submission, page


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
