"""The protocol's stated limits."""

MESSAGE_BYTES = 1 << 20
NAME_LENGTH = 64
TEXT_LENGTH = 8000
REASONING_SHOWN = 1200
BATCH = 1024
EXCHANGES_KEPT = 12
CONNECTIONS = 512
MONITORS = 32
BOARDS_SHOWN = 256
SCENES_SHOWN = 64
STANDINGS_SHOWN = 1000
CROSSTABLE_SHOWN = 40
FORFEITS_SHOWN = 100
PAIRINGS_SHOWN = 255
ROUNDS = 1000

GREETING_SECONDS = 5.0
PING_SECONDS = 0.5
SILENCE_SECONDS = 5.0
# Messages that achieve nothing, counted once each and once more for every 4 KiB.
STRIKES_A_SECOND = 100


def name_problem(name: str) -> str | None:
    """Why `name` cannot name an agent, or None if it can."""
    if not name.strip():
        return "a name cannot be empty"
    if len(name) > NAME_LENGTH:
        return f"a name can have at most {NAME_LENGTH} characters"
    return None if name.isprintable() else "a name cannot hold control characters"


OFFERS = 1000
"""In one turn. Each further one counts as a message that achieves nothing."""
