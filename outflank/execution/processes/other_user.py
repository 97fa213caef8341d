"""Running a submission as another user than root, for a container in which the sandbox cannot run."""

import os
import shutil
import sys
from pathlib import Path

from outflank.support.errors import OutflankError


class OtherUser:
    """Holds a user's ids. Such a user can reach what anyone may, and what it is given, but can change nothing else."""

    def __init__(self, name: str) -> None:
        program = shutil.which("setpriv")
        if sys.platform != "linux" or os.geteuid() != 0 or not program:
            raise OutflankError("--run-as needs root on Linux, and the program setpriv of util-linux")
        import pwd

        try:
            user = pwd.getpwnam(name)
        except KeyError:
            raise OutflankError(f"--run-as names {name}, and there is no such user") from None
        if user.pw_uid == 0:
            raise OutflankError("--run-as must name another user than root")
        self._ids: tuple[int, int] = user.pw_uid, user.pw_gid
        ids = [f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}", "--clear-groups"]
        self.prefix: list[str] = [program, *ids, "--no-new-privs", "--"]

    def give(self, path: Path) -> None:
        """A file or a folder in one of Outflank's temporary folders, with the right to pass through those."""
        for own in (path, *path.rglob("*")):
            if not own.is_symlink():
                shutil.chown(own, *self._ids)
        top = next(at for at, folder in enumerate(path.parents) if folder.name.startswith("outflank-"))
        for folder in path.parents[: top + 1]:
            folder.chmod(folder.stat().st_mode | 0o011)
