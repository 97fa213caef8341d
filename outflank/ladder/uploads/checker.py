"""The process that checks one upload, and stores each finding as it comes."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from outflank.event.settings import stored_settings
from outflank.event.submissions.file_store import temporary_store
from outflank.games.finding import Finding
from outflank.ladder.check import check_submission
from outflank.ladder.uploads.event import read_upload
from outflank.ladder.uploads.standing_ladder import CANNOT_CHECK_NOW, take_orders
from outflank.store.database import Database
from outflank.store.event import StoredEvent, event_with_key
from outflank.store.uploads import Uploads
from outflank.support import system
from outflank.support.errors import MachineError, OutflankError
from outflank.support.text import plain

_AS_IN_THE_EVENT = (
    *("move_time", "clock", "margin", "hang_timeout", "start_timeout", "build_timeout", "memory", "sandbox"),
)


def check_upload(event: StoredEvent, number: int) -> None:
    """Stores the verdict. If the machine is at fault it raises, and the upload goes on waiting."""
    uploads, settings = Uploads(event.database, event.id), stored_settings(event.settings)
    upload, findings = uploads.find(number), []
    assert upload and settings.sandbox
    given = {key: getattr(settings, key) for key in _AS_IN_THE_EVENT} | {"jobs": 1}
    try:
        with temporary_store() as store:
            spec = read_upload(event, upload, store)
            given["rules"] = _rules_as_stored(event, store.folder.parent)
            for finding in check_submission(spec, given, store):
                findings.append(finding)
                uploads.update(number, "waiting", findings)
    except (MachineError, OSError):  # the upload is not to blame, and so it waits
        raise
    except OutflankError as error:
        print(f"Warning: upload {number} could not be checked: {plain(str(error))}", file=sys.stderr)
        findings.append(
            Finding("site", False, "the check could not be run; the site's organiser has the cause")
        )
    uploads.update(number, "passed" if all(finding.passed for finding in findings) else "failed", findings)


def _rules_as_stored(event: StoredEvent, folder: Path) -> str:
    """A game's own file may have changed or gone since the event stored it."""
    spec = event.rules.spec
    if spec.source is None:
        return str(spec)
    (copy := folder / Path(spec.target).name).write_bytes(spec.source)
    return str(spec).replace(spec.target, str(copy), 1)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt), Database(Path(sys.argv[1])) as database:
        take_orders()
        # The ladder's games leave one core free, and a check must not take time from the others.
        system.keep_to_cores(os.getpid(), [max(system.own_cores())])
        try:
            check_upload(event_with_key(database, sys.argv[2]), int(sys.argv[3]))
        except (OutflankError, OSError) as error:
            print(ascii(str(error))[1:-1][:1000])
            sys.exit(CANNOT_CHECK_NOW)
