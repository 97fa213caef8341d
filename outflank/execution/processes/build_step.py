"""The process that runs one submission's build command."""

import subprocess
import sys

from outflank.execution.processes import orphans
from outflank.execution.processes.confinement import confine

SANDBOXED = "sandboxed"

if __name__ == "__main__":
    orphans.die_with_parent()
    if SANDBOXED in sys.argv:
        confine(None, is_timed=False, limits_memory=True)
    else:
        orphans.adopt_orphans()
    command = sys.stdin.buffer.read().decode()
    sys.exit(bool(subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, check=False).returncode))
