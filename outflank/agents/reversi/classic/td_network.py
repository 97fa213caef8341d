"""The TD network: 65 inputs, one sigmoid hidden layer, and the chance that the side to move wins.

Input n is square n: 1 for the mover's disc, 0 for the opponent's, 0.5 when empty. Input 64 is 1 when Black is
to move. `hidden` has a row for each input and a last row of biases; `output` ends with its bias.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from outflank.agents.reversi.board import bit
from outflank.kernels.jit import float_helper, helper

Floats: TypeAlias = NDArray[np.float32]

INPUTS = 65


@helper
def input_value(index: int, mine: int, theirs: int, black_to_move: bool) -> float:
    """The index after the last input is the constant that feeds the biases."""
    if index >= 64:
        return 1.0 if index == INPUTS or black_to_move else 0.0
    if mine & bit(index):
        value = 1.0
    elif theirs & bit(index):
        value = 0.0
    else:
        value = 0.5
    return value


@helper
def sigmoid(x: float) -> float:
    return 1.0 / (1.0 + math.exp(-x))


@float_helper
def win_chance(
    hidden: Floats, output: Floats, activations: Floats, mine: int, theirs: int, black_to_move: bool
) -> float:
    """Leaves the hidden units' outputs in `activations`, where the gradient needs them."""
    units = len(activations)
    for unit in range(units):
        activations[unit] = 0.0
    for index in range(INPUTS + 1):
        value = np.float32(input_value(index, mine, theirs, black_to_move))
        for unit in range(units):
            activations[unit] += value * hidden[index, unit]
    total = output[units]
    for unit in range(units):
        activations[unit] = sigmoid(activations[unit])
        total += activations[unit] * output[unit]
    return sigmoid(total)
