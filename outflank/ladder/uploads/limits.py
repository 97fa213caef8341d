"""What one member, and all of them together, may ask of the standing ladder."""

import math
import time

from outflank.event.submissions.unpacking import Limits
from outflank.store.uploads import Uploads
from outflank.support.text import counted

MEGABYTES = 20
MOST_BYTES = MEGABYTES << 20
UNPACKED = Limits(megabytes=50, files=2_000, index_megabytes=8)
UPLOADS_AN_HOUR = 20
WAITING_FOR_A_MEMBER = 3
WAITING_IN_ALL = 100
CHECK_SECONDS = 600
MEMORY_MEGABYTES = 1024
"""For an event that has no limit of its own."""
MOVE_TIME = 1.0
"""For an upload in an event without a clock."""

TOO_LARGE = f"an upload may have at most {MEGABYTES} MB"
_HOUR = 3600


def why_not_now(uploads: Uploads, member: str) -> str | None:
    """Why the member must wait before uploading, or None."""
    own, now = uploads.of(member), time.time()
    if sum(upload.is_pending for upload in own) >= WAITING_FOR_A_MEMBER:
        return f"you have {WAITING_FOR_A_MEMBER} uploads waiting, which is the limit; wait for their results"
    if len(own) >= UPLOADS_AN_HOUR and (wait := own[UPLOADS_AN_HOUR - 1].received + _HOUR - now) > 0:
        minutes = counted(math.ceil(wait / 60), "minute")
        return f"you have made {UPLOADS_AN_HOUR} uploads within an hour, which is the limit; try again in {minutes}"
    if len(uploads.with_state("waiting")) >= WAITING_IN_ALL:
        return f"the queue is full, with {WAITING_IN_ALL} uploads; try again later"
    return None
