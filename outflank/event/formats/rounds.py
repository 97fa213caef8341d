"""The rounds of a Swiss or knockout event, for people: who met whom, who won, and what decided it."""

from outflank.event.formats import knockout, swiss
from outflank.event.formats.history import History, Played
from outflank.protocol.messages import DecidedBy, RoundPairing
from outflank.store.rows import Entrant

FORMATS = ("swiss", "knockout")


def rounds_of(history: History, entrants: list[Entrant], format: str) -> list[RoundPairing]:
    in_bracket = knockout.first_places(history)
    rows: list[RoundPairing] = []
    for met in history.meetings:
        if format == "knockout":
            place = in_bracket.get(met.first, 0) // 2 ** (met.round - 1)
        else:
            place = rows[-1].place + 1 if rows and rows[-1].round == met.round else 0
        winner, decided_by = _decision(met, breaks_ties=format == "knockout")
        wins, draws, losses = met.record
        rows.append(
            RoundPairing(
                round=met.round,
                place=place,
                agent=entrants[met.first].name,
                opponent=None if met.second is None else entrants[met.second].name,
                wins=wins,
                draws=draws,
                losses=losses,
                margin=met.discs,
                winner=None if winner is None else entrants[winner].name,
                decided_by=decided_by,
            )
        )
    return rows


def _decision(met: Played, *, breaks_ties: bool) -> tuple[int | None, DecidedBy | None]:
    if met.second is None:
        return met.first, "bye"
    if met.is_open:
        return None, None
    sides = (met, met.turned())
    if met.points == 0.5 and breaks_ties:
        return next(side.first for side in sides if knockout.has_won(side)), "margin" if met.discs else "seed"
    winner = next((side.first for side in sides if side.points == 1), None)
    return winner, "walkover" if met.withdrawn else "games"


def ranked(history: History, entrants: list[Entrant], order: list[int], format: str) -> dict[int, float]:
    """Best first, each with its Swiss points or its knockout rounds won. `order` settles ties in a knockout."""
    if format == "swiss":
        return {number: place.points for number, place in swiss.places(history, sorted(order)).items()}
    won = knockout.rounds_won(history, [entrant.number for entrant in entrants])
    still_in = knockout.unbeaten(history, [number for number in order if entrants[number].status == "active"])
    return {number: won[number] for number in sorted(order, key=lambda n: (n not in still_in, -won[n]))}
