"""What the tests of trainers share."""

from contextlib import contextmanager

from outflank.learning.findings import Reporter


def interrupting_at(count):
    @contextmanager
    def bar(description, total):
        def progress(done):
            if done >= count:
                raise KeyboardInterrupt

        yield progress

    return Reporter(bar=bar)
