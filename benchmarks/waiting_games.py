"""64 games of `llm` against a server that takes a second for each answer, beside one such game."""

import time

from benchmarks.measure import arguments, outflank, run, scratch
from tests.chat_server import chat_server, first_legal


def main():
    options = arguments(__doc__, games=64)
    seconds = {}
    with chat_server(lambda request: (time.sleep(1), first_legal(request))[1]) as server:
        # A match has at least two games. They are played at once, and take as long as the longer one.
        for games in (2, options.games):
            with scratch():
                began = time.perf_counter()
                run(outflank("match", server.spec(), "random", "--games", games, "--seed", 1, "--port", 0))
                seconds[games] = time.perf_counter() - began
            print(f"{games} games: {seconds[games]:.1f} s")
    print(f"ratio: {seconds[options.games] / seconds[2]:.2f}")


if __name__ == "__main__":
    main()
