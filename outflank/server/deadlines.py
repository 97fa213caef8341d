"""How long an agent may take over what it owes."""

from outflank.server.state import Allowances, Phase, Seat


def lateness(seat: Seat, allowances: Allowances, now: float) -> str | None:
    """The reason for a loss on time, or None while the seat is within its deadline."""
    if seat.since is None:
        return None
    used, is_timed = now - seat.since, seat.time_control.is_timed
    # In a batch, turns wait while `end_game` runs, and the pool keeps the time for that.
    if seat.in_end_hook_since is not None and not is_timed:
        return None
    if seat.starts_owed:
        # In a batch, a new game may queue behind a long move.
        is_counting = any(side.phase is Phase.COUNTING for side in seat.sides.values())
        allowed = (
            max(allowances.start, allowances.hang) if seat.moves_owed or is_counting else allowances.start
        )
        if used > allowed and is_counting:
            return f"hung: it did not name the dead stones within {allowed:g} s"
        if used > allowed:
            return f"was not ready for the game within {allowed:g} s: its __init__ or start_game may hang"
    elif is_timed:
        allowed = next(iter(seat.sides.values())).time_allowed or 0.0
        if used > allowed + allowances.margin:
            return f"gave no move in {used:.3f} s; it had {allowed:.3f} s and a margin of {allowances.margin:g} s"
    elif used > allowances.hang:
        return f"hung: it gave no move in {allowances.hang:g} s"
    return None
