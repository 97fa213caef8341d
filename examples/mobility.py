"""Leaves the opponent as few moves as it can. Try it with options: examples/mobility.py:corner=20"""

CORNERS = {0, 7, 56, 63}


def choose(turn, corner=10):
    def value(move):
        replies = turn.position.play(move).legal_moves
        corners = (move in CORNERS) - len(CORNERS.intersection(replies))
        return corner * corners - len(replies) + turn.rng.random()

    return max(turn.legal_moves, key=value)
