"""Looks one move ahead, and weighs four things. It starts out as greedy for discs, so it is worth tuning."""

CORNERS, X_SQUARES = {0, 7, 56, 63}, {9, 14, 49, 54}


def choose(turn, corner=0.0, x_square=0.0, mobility=0.0, discs=1.0):
    def worth(move):
        after = turn.position.play(move)
        return (
            corner * (move in CORNERS)
            + x_square * (move in X_SQUARES)
            - mobility * len(after.legal_moves)
            + discs * after.count(turn.color)
        )

    return max(turn.legal_moves, key=worth)
