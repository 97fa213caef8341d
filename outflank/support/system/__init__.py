"""What differs between Linux, macOS and Windows, behind one set of names.

Only this package, the sandbox and what serves the sandbox make a system's own calls.
"""

import sys

if sys.platform == "win32":
    from outflank.support.system import windows as _system
else:
    from outflank.support.system import posix as _system

IS_WINDOWS = sys.platform == "win32"

# Processes
ProcessGroup = _system.ProcessGroup
OWN_SESSION = _system.OWN_SESSION
STOP_SIGNALS = _system.STOP_SIGNALS
adopt_orphans = _system.adopt_orphans
end_orphans = _system.end_orphans
die_with_parent = _system.die_with_parent
lead_a_group = _system.lead_a_group
kill_group = _system.kill_group
descendants = _system.descendants
threads_of = _system.threads_of
suspend = _system.suspend
resume = _system.resume
own_cores = _system.own_cores
keep_to_cores = _system.keep_to_cores
wait_for_a_free_core = _system.wait_for_a_free_core
sharpen_timers = _system.sharpen_timers
most_open_files = _system.most_open_files

# Pipes and the terminal
new_pipe = _system.new_pipe
readable = _system.readable
wait_until_read = _system.wait_until_read
is_closed_pipe = _system.is_closed_pipe
prepare_terminal = _system.prepare_terminal
is_own_terminal = _system.is_own_terminal
attach_terminal = _system.attach_terminal

# Commands
split_command = _system.split_command
join_command = _system.join_command


def quoted(word: str) -> str:
    """For a command that someone is told to type."""
    return join_command([word])
