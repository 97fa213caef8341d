"""Prizes, a card game with hidden hands and simultaneous moves: outflank play --rules examples/prizes.py"""

from dataclasses import dataclass, replace

from outflank import Cell, Look, State

RANKS, SUITS = "23456789TJQKA", "♣♦♥♠"
HAND = 5


def name(card):
    """Cards are numbered from 0, the two of clubs, to 51, the ace of spades. A higher number wins."""
    return RANKS[card // 4] + "cdhs"[card % 4]


def face(card):
    color = "#d70000" if SUITS[card % 4] in "♦♥" else "#000000"
    return Cell(
        RANKS[card // 4] + SUITS[card % 4],
        color,
        ("#ffffff", "#e4e4e4", "#ffffd7", "#d7ffff")[card % 4],
        move=card,
    )


@dataclass(frozen=True)
class Prizes(State):
    """One position: the cards that have been drawn, and those that have been bid."""

    player_count: int = 3
    drawn: tuple = ()  # the hands, one after the other, and then the prizes
    bids: tuple = ()  # a card of each seat for each prize

    description = """Each player holds five cards. In each of five rounds a prize card is turned up, and all bid one
    card at the same time. The highest bid wins the prize's rank in points, from 2 to 14 for an ace. Among cards of
    one rank the order is clubs, diamonds, hearts, spades. The most points win."""

    def __post_init__(self):
        if not 2 <= self.player_count <= 9:
            raise ValueError("the cards are enough for 2 to 9 players")

    @property
    def prizes(self):
        return self.drawn[HAND * self.player_count :]

    @property
    def rounds(self):
        """The bids of the finished rounds. Those of the round in play are secret."""
        seats = self.player_count
        return [self.bids[at - seats : at] for at in range(seats, len(self.bids) + 1, seats)]

    def hand(self, seat):
        return sorted(set(self.drawn[HAND * seat :][:HAND]) - {bids[seat] for bids in self.rounds})

    @property
    def player(self):
        return State.CHANCE if len(self.prizes) <= len(self.rounds) else len(self.bids) % self.player_count

    @property
    def legal_moves(self):
        if len(self.rounds) == HAND:
            return []
        if self.player == State.CHANCE:
            return [card for card in range(52) if card not in self.drawn]
        return self.hand(self.player)

    def play(self, move):
        if self.player == State.CHANCE:
            return replace(self, drawn=(*self.drawn, move))
        return replace(self, bids=(*self.bids, move))

    @property
    def scores(self):
        points = [0] * self.player_count
        for prize, bids in zip(self.prizes, self.rounds, strict=False):
            points[bids.index(max(bids))] += 2 + prize // 4
        return points

    def view(self, player):
        return {
            "hand": [name(card) for card in self.hand(player)],
            "prizes": [name(card) for card in self.prizes],
            "bids": [[name(card) for card in bids] for bids in self.rounds],
            "points": self.scores,
        }

    def __str__(self):
        lines = [f"Prizes: {' '.join(map(name, self.prizes))}"]
        for seat, points in enumerate(self.scores):
            cards = [*(bids[seat] for bids in self.rounds), None, *self.hand(seat)]
            lines.append(
                f"Seat {seat}: {' '.join('|' if c is None else name(c) for c in cards)}  {points} points"
            )
        return "\n".join(lines)

    def move_name(self, move):
        return name(move)

    def look_for(self, player):
        return self._table(open_hands=[player])

    @property
    def look(self):
        return self._table(open_hands=range(self.player_count))

    def _table(self, open_hands):
        """The prizes are on top. Under each are the bids that were made for it, and to the right the hands."""
        back = Cell("##", "#5f87d7", "#005faf")
        rows = [[*map(face, self.prizes), *[Cell()] * (HAND + 1 - len(self.prizes))]]
        for seat in range(self.player_count):
            made = [face(bids[seat]) for bids in self.rounds]
            held = [face(card) if seat in open_hands else back for card in self.hand(seat)]
            rows.append([*made, Cell(), *held, *[Cell()] * HAND][: HAND + 1])
        labels = ["Prize", *(f"Seat {seat}" for seat in range(self.player_count))]
        return Look(rows, "#005f00", row_labels=labels, counts=self.scores, text_width=3)
