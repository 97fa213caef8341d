"""A command on a pseudo-terminal."""

import fcntl
import os
import pty
import struct
import subprocess
import termios
import threading
import time
from contextlib import suppress


class Screen:
    """Starts a command on a terminal of 40 by 140 characters, and times when texts appear there."""

    def __init__(self, command, **options):
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
        self._began, self._shown = time.perf_counter(), bytearray()
        self._process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, **options)
        os.close(theirs)
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with suppress(OSError):
            while chunk := os.read(self._ours, 1 << 16):
                self._shown += chunk

    def seconds_until(self, text, key=""):
        """From the key if there is one, and otherwise from the start."""
        began, seen = self._began, 0
        if key:
            began, seen = time.perf_counter(), len(self._shown)
        os.write(self._ours, key.encode())
        while self._shown.find(text.encode(), seen) < 0:
            assert self._process.poll() is None, bytes(self._shown[-500:])
            time.sleep(0.002)
        return time.perf_counter() - began

    def seconds_in_all(self):
        assert self._process.wait() == 0
        return time.perf_counter() - self._began
