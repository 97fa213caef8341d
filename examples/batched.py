"""Scores all the moves of many games in one call, as a neural network would. Run it with --batch 256."""

import numpy as np

EDGE = np.array([3, -1, 1, 1, 1, 1, -1, 3])
WEIGHTS = (np.outer(EDGE, EDGE) - 4 * np.outer(EDGE < 0, EDGE < 0)).ravel()


def planes(bitboards):
    return (
        np.unpackbits(np.array(bitboards, "<u8").view(np.uint8), bitorder="little")
        .reshape(-1, 64)
        .astype(int)
    )


def choose_many(turns):
    after = [turn.position.play(move) for turn in turns for move in turn.legal_moves]
    values = (
        planes([position.theirs for position in after]) - planes([position.mine for position in after])
    ) @ WEIGHTS
    by_turn = np.split(values, np.cumsum([len(turn.legal_moves) for turn in turns])[:-1])
    return [turn.legal_moves[scores.argmax()] for turn, scores in zip(turns, by_turn, strict=True)]
