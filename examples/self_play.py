"""Trains a small network by self-play, with REINFORCE and NumPy alone, and rates each checkpoint.

python examples/self_play.py [MINUTES]
"""

import sys
import time

import numpy as np

import outflank

GAMES, HIDDEN, RATE, EXPLORATION, CHECKPOINTS = 512, 128, 0.003, 0.02, 5
RANDOM_SHARE = 0.25  # of the moves; without them it learns to beat only itself


class Network(outflank.Agent):
    """One hidden layer. Its outputs are a logit for each square, and then the position's value."""

    def __init__(self, rng):
        shapes = [(128, HIDDEN), (HIDDEN,), (HIDDEN, 65), (65,)]
        self.weights = [rng.normal(0, 0.05, shape).astype(np.float32) for shape in shapes]

    def forward(self, observations, legal):
        w1, b1, w2, b2 = self.weights
        hidden = np.maximum(observations.reshape(-1, 128) @ w1 + b1, 0)
        outputs = hidden @ w2 + b2
        logits = np.where(legal, outputs[:, :64], -np.inf)
        policy = np.exp(logits - logits.max(1, keepdims=True))
        return hidden, policy / policy.sum(1, keepdims=True), outputs[:, 64]

    def choose_many(self, turns):
        _, policy, _ = self.forward(*outflank.arrays_of(turns))
        return policy.argmax(1)

    def gradients(self, observations, legal, moves, results):
        """Towards the moves that did better than the value foretold, and towards a truer value."""
        hidden, policy, values = self.forward(observations, legal)
        advantages = (results - values)[:, None]
        logs = np.log(policy + 1e-9)
        entropy = -policy * (logs - (policy * logs).sum(1, keepdims=True))
        chosen = np.eye(64, dtype=np.float32)[moves]
        outputs = np.hstack([advantages * (chosen - policy) + EXPLORATION * entropy, advantages / 2])
        inner = outputs @ self.weights[2].T * (hidden > 0)
        return [observations.reshape(-1, 128).T @ inner, inner.sum(0), hidden.T @ outputs, outputs.sum(0)]


def play(env, network, rng):
    """One game on each board. Returns every position, its move, and the game's result for the mover."""
    env.reset()
    steps, for_black, is_playing = [], np.zeros(GAMES, np.float32), np.ones(GAMES, bool)
    while is_playing.any():
        _, policy, _ = network.forward(env.observations, env.legal)
        moves = ((policy + 1e-9 * env.legal) / rng.exponential(size=policy.shape)).argmax(1)
        signs, is_own = 1 - 2 * env.players, rng.random(GAMES) > RANDOM_SHARE
        steps.append((env.observations, env.legal, moves, signs, is_playing & is_own))
        rewards, finished = env.step(np.where(is_own, moves, env.random_moves()))
        for_black += rewards * signs * is_playing
        is_playing = is_playing & ~finished
    observations, legal, moves, signs, counts = map(np.array, zip(*steps, strict=True))
    return observations[counts], legal[counts], moves[counts], (signs * for_black)[counts]


def train(minutes):
    rng, env = np.random.default_rng(1), outflank.VectorEnv(GAMES)
    network = Network(rng)
    squares = [np.ones_like(weights) for weights in network.weights]
    outflank.run_ladder(["greedy", "random"], games=400, batch=100, anchor="greedy", db="self_play.db")
    began = time.monotonic()
    for checkpoint in range(1, CHECKPOINTS + 1):
        while time.monotonic() - began < 60 * minutes * checkpoint / CHECKPOINTS:
            gradients = network.gradients(*play(env, network, rng))
            for weights, gradient, square in zip(network.weights, gradients, squares, strict=True):
                square += 0.1 * (gradient**2 - square)  # RMSProp
                weights += RATE * gradient / np.sqrt(square + 1e-8)
        name = f"checkpoint-{checkpoint}"
        results = outflank.add_agents([{"spec": network, "name": name}], db="self_play.db")
        met = next(met for met in results.crosstable if {met.agent, met.opponent} == {name, "greedy"})
        print(
            f"{name} scores {met.score if met.agent == name else 1 - met.score:.1%} against greedy",
            flush=True,
        )
    print(results)


if __name__ == "__main__":
    train(float(sys.argv[1]) if sys.argv[1:] else 5)
