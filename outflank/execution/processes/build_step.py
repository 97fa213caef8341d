"""The process that runs one submission's build command."""

import subprocess
import sys

from outflank.support import system

SANDBOXED = "sandboxed"

if __name__ == "__main__":
    system.die_with_parent()
    if sys.platform == "linux" and SANDBOXED in sys.argv:
        from outflank.execution.processes.confinement import confine

        confine(None, is_timed=False, limits_memory=True)
    else:
        system.adopt_orphans()
    command = sys.stdin.buffer.read().decode()
    sys.exit(bool(subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, check=False).returncode))
