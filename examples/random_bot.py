def choose(turn):
    return turn.rng.choice(turn.legal_moves)
