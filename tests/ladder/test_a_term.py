"""A term of a class, in any order: grades in one event, and a ladder with uploads in another.

Each piece of work names itself, so the test can tell from the event's own copy which one a row is from.
"""

import io
import os
import shutil
from pathlib import Path
from random import Random

import pytest

import outflank as package
from outflank.event.config import read_config
from outflank.event.entrants import spec_of
from outflank.event.submissions.file_store import temporary_store
from outflank.execution.console import Console
from outflank.ladder.copies import fetch_copies
from outflank.ladder.events import delete_event, resume_event, withdraw_from_event
from outflank.ladder.grading import grade
from outflank.ladder.uploads.event import enter_passed, prepare_event
from outflank.reports.grades import grades_of
from outflank.store.database import Database
from outflank.store.event import EventGoneError, StoredEvent, event_with_key
from outflank.store.uploads import Members, Uploads
from tests.support import RANDOM_BOT, eventually, game_file, needs_sandbox, started, write

DB, QUIET = Path("outflank.db"), Console(quiet=True)
IDS = {"Ana": 1, "Bo": 2, "Cy": 3}
SHARE = 4
"""The ladder's games for each version."""


class Event:
    """What one event must hold: each student's latest work, how many versions there were, and who is withdrawn."""

    def __init__(self, number, work):
        with Database(DB) as database:
            self.key = StoredEvent(database, number).key
        self.work, self.versions, self.withdrawn = dict(work), len(work), set()

    @property
    def number(self):
        with Database(DB) as database:
            return event_with_key(database, self.key).id

    def take(self, student, mark):
        if student not in self.withdrawn and mark > self.work.get(student, 0):
            self.work[student], self.versions = mark, self.versions + 1


class Term:
    def __init__(self, rng):
        self.rng, self.marks, self.stones = rng, 0, 5
        self.download, self.revoked, self.waiting = {}, set(), []
        self.grading = self.ladder = self.site_key = None
        game_file("nim.py", "21", "5")
        write(
            "rubric.toml",
            'rules = "nim.py"\n[[baselines]]\nspec = "random"\ngames = 2\nneeds = 0\npoints = 1',
        )
        with Database(DB, create=True) as database:
            for student in IDS:
                Members(database).invite(student)
        for student in ("Ana", "Bo"):
            self.download[student] = self.write_work("class", student)

    def new_source(self):
        self.marks += 1
        return f"# {self.marks}\n{RANDOM_BOT}"

    def write_work(self, folder, student):
        write(f"{folder}/{student}_{IDS[student]}_assignsubmission_file/bot.py", self.new_source())
        return self.marks

    def any_event(self):
        return self.rng.choice([event for event in (self.grading, self.ladder) if event] or [None])

    # The steps

    def hand_in(self):
        student = self.rng.choice(list(self.download))
        self.download[student] = self.write_work("class", student)

    def grade(self):
        baselines, given = read_config(Path("rubric.toml"))
        number = grade(Path("class"), baselines, given | {"port": 0}, DB, QUIET, is_one=False)
        before, now = self.grading, Event(number, self.download)
        if before:
            for student, mark in self.download.items():
                before.take(student, mark)
            now.work, now.withdrawn = before.work, before.withdrawn
            now.versions = before.versions if before.key == now.key else len(now.work)
        if before and before.key != now.key and self.rng.random() < 0.5:
            delete_event(DB, before.number)
        self.grading = now
        with Database(DB) as database:
            assert StoredEvent(database, number).rules.start.inner.stones == self.stones

    def start_the_ladder(self):
        if not self.ladder:
            settings = {"rules": "nim.py", "format": "adaptive", "total_games": 3 * SHARE, "port": 0}
            number = package.run_ladder(["random"], submissions="class", **settings).event
            self.ladder, self.site_key = Event(number, self.download), prepare_event(DB, number, QUIET)[1]
            self.waiting = []

    def add_late_work(self):
        if event := self.any_event():
            shutil.rmtree("late", ignore_errors=True)
            student = self.rng.choice(list(IDS))
            self.let_uploads_enter()
            mark = self.write_work("late", student)
            if self.download.get(student, 0) > event.work.get(
                student, mark
            ):  # or nobody could tell which is later
                self.add_the_download(event)
            package.add_agents(submissions="late", event=event.number, port=0)
            event.take(student, mark)

    def add_the_download(self, event=None):
        if event := event or self.any_event():
            self.let_uploads_enter()
            package.add_agents(submissions="class", event=event.number, port=0)
            for student, mark in self.download.items():
                event.take(student, mark)

    def upload(self):
        student = self.rng.choice(list(IDS))
        if self.ladder and student not in self.revoked:
            with Database(DB) as database:
                uploads = Uploads(database, self.ladder.number)
                number = uploads.add(student, "bot.py", io.BytesIO(self.new_source().encode()))
                uploads.update(number, "passed", [])
            self.waiting.append((student, self.marks))
            if self.rng.random() < 0.5:
                self.let_uploads_enter()

    def let_uploads_enter(self):
        with Database(DB) as database, temporary_store() as store:
            if not self.ladder:
                with pytest.raises(EventGoneError):
                    event_with_key(database, self.site_key)
                return
            enter_passed(event_with_key(database, self.site_key), store, QUIET.say)
        for student, mark in self.waiting:
            self.ladder.take(student, mark)
        self.waiting = []

    def withdraw(self):
        if (event := self.any_event()) and len(event.withdrawn) < 1:
            student = self.rng.choice(list(event.work))
            withdraw_from_event(DB, event.number, [student])
            event.withdrawn.add(student)

    def revoke(self):
        student = self.rng.choice(list(IDS))
        with Database(DB) as database:
            if student in self.revoked:
                Members(database).invite(student)
            else:
                Members(database).revoke(student)
        self.revoked ^= {student}
        self.waiting = [upload for upload in self.waiting if upload[0] != student]

    def delete_the_ladder(self):
        if self.ladder:
            delete_event(DB, self.ladder.number)
            self.ladder = None

    def correct_the_rules(self):
        self.stones += 1
        game_file("nim.py", "21", str(self.stones))

    def kill(self):
        """An `add` of new work, at any moment after that has entered."""
        if event := self.any_event():
            self.hand_in()
            self.let_uploads_enter()
            for student, mark in self.download.items():
                event.take(student, mark)
            with started(
                "add", "--submissions", "class", "--event", event.number, "--pace", 0.05, "--port", 0
            ):
                eventually(lambda: self.rows(event) == self.expected_rows(event))

    def resume(self):
        if event := self.any_event():
            resume_event(DB, event.number, QUIET, {"port": 0, "pace": 0})
            assert package.load_results(DB, event.number).games_left == 0

    # What must hold after each

    def rows(self, event):
        """Each ranked student, with the mark of the work that is ranked."""
        with Database(DB) as database, temporary_store() as store:
            stored = event_with_key(database, event.key)
            ranked = {s.name for s in package.load_results(DB, stored.id).standings if s.rank} - {"random"}
            entrants = [entrant for entrant in stored.entrants() if entrant.name in ranked]
            fetch_copies(stored, entrants, store)
            own = [spec_of(entrant).submission for entrant in entrants]
            return sorted(
                (s.student, int(store.path(store.listing(s.digest)["bot.py"]).read_text().split()[1]))
                for s in own
            )

    def expected_rows(self, event):
        return sorted(
            (student, mark) for student, mark in event.work.items() if student not in event.withdrawn
        )

    def check(self):
        for event in filter(None, (self.grading, self.ladder)):
            assert self.rows(event) == self.expected_rows(event)
            results = package.load_results(DB, event.number)
            most = SHARE * (event.versions + 1) if event is self.ladder else 2 * event.versions
            assert results.games + results.games_left <= most
        if self.grading:
            with Database(DB) as database:
                students = grades_of(StoredEvent(database, self.grading.number)).students
            assert [student.name for student in students] == sorted(self.grading.work)


STEPS = [
    *(Term.hand_in, Term.grade, Term.grade, Term.start_the_ladder, Term.start_the_ladder, Term.add_late_work),
    *(Term.add_the_download, Term.upload, Term.upload, Term.upload, Term.withdraw, Term.revoke),
    *(Term.delete_the_ladder, Term.correct_the_rules, Term.kill, Term.resume),
]


@pytest.mark.slow
@needs_sandbox
@pytest.mark.parametrize("seed", range(int(os.environ.get("OUTFLANK_TEST_TERMS", 4))))
def test_every_student_has_one_row_from_their_latest_work_whatever_happens(seed):
    rng = Random(seed)
    term = Term(rng)
    for step in rng.sample(2 * STEPS, 2 * len(STEPS)):
        print(step.__name__)
        step(term)
        term.check()
