"""The transformer plays the legal move that it thinks most likely to come next."""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from outflank.agents.interface import Agent, GameEnd, Turn
from outflank.agents.transformer import SHIPPED_MODEL, load_model
from outflank.games.reversi import START, Square
from outflank.games.reversi.symmetry import SYMMETRIES, symmetry_to_f5
from outflank.support.errors import OutflankError

BOUNDARY = 64
"""The token before a game's first move and after its last. The others are the squares."""

first_choices: Counter[bool] = Counter()
"""By whether they were legal, in this process. One instance answers for a whole batch, so none can keep it."""


class Transformer(Agent):
    """Plays from the game's moves alone, with a model of move tokens. It never sees the board."""

    takes_set_up_positions = False

    def __init__(self, weights: Path = SHIPPED_MODEL) -> None:
        self._header, self._network = load_model(weights)
        if self._header.game != "reversi":
            raise OutflankError(f"{weights} is a model of {self._header.game.title()}, not of Reversi")

    def choose(self, turn: Turn) -> Square:
        return self.choose_many([turn])[0]

    def choose_many(self, turns: list[Turn]) -> list[Square]:
        """Games of one length go through together. Padding would make the rounding depend on the batch."""
        if any(turn.start != START for turn in turns):
            raise OutflankError("the transformer needs a game's moves, so it cannot take a set-up position")
        histories = [bytes(turn.moves) for turn in turns]
        symmetries = [
            symmetry_to_f5(moves) if self._header.is_folded else SYMMETRIES[0] for moves in histories
        ]
        by_length = defaultdict(list)
        for index, moves in enumerate(histories):
            by_length[len(moves)].append(index)
        chosen = {}
        for indices in by_length.values():
            tokens = np.array(
                [[BOUNDARY, *histories[index].translate(symmetries[index])] for index in indices]
            )
            for index, logits in zip(indices, self._network.logits(tokens)[:, -1], strict=True):
                by_square = logits[list(symmetries[index][:64])]  # turned back to the real board
                legal = turns[index].legal_moves
                is_first_choice_legal = int(by_square.argmax()) in legal
                first_choices[is_first_choice_legal] += 1
                chosen[index] = legal[int(by_square[legal].argmax())]
        return [chosen[index] for index in range(len(turns))]

    def end_game(self, game: GameEnd) -> None:
        illegal, total = first_choices[False], first_choices.total()
        print(f"Its first choice was illegal in {illegal:,} of {total:,} moves so far.", file=sys.stderr)
