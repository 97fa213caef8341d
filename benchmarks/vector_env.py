"""`VectorEnv`: steps for each CPU second, with observations and the choice of random legal moves, beside a peer."""

import time

import numpy as np

import outflank
from benchmarks.measure import alternating, arguments, peer, run


def steps_a_second(games, steps, choose):
    env = outflank.VectorEnv(games)
    began = time.process_time()
    for _ in range(steps):
        env.step(choose(env))
    return games * steps / (time.process_time() - began)


if __name__ == "__main__":
    given = arguments(
        __doc__,
        "A command that does the same for {games} games and {steps} steps, and prints its steps for each CPU second",
        games=1024,
        steps=2000,
        rounds=5,
    )
    rng = np.random.default_rng(1)
    ways = {
        "With random_moves": outflank.VectorEnv.random_moves,
        "Sampling from `legal` in NumPy": lambda env: (
            rng.random(env.legal.shape, np.float32) + env.legal
        ).argmax(1),
    }

    def theirs():
        return float(run(peer(given.peer, games=given.games, steps=given.steps)).output)

    for name, choose in ways.items():

        def ours(choose=choose):
            return steps_a_second(given.games, given.steps, choose)

        print(f"{name}: {alternating(ours, theirs, given.rounds)}", flush=True)
