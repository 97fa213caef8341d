"""Puts each of OpenSpiel's games through the conformance suite and a small ladder, with its default parameters."""

import tempfile
from pathlib import Path

import pyspiel

from benchmarks.measure import arguments
from outflank import OutflankError, run_ladder
from outflank.games.conformance import check_rules
from outflank.games.registry import open_rules


def problem_with(game, folder):
    rules = open_rules(game)
    if failed := [finding for finding in check_rules(rules, games=5) if not finding.passed]:
        return failed[0].remark
    results = run_ladder(
        ["a=random", "b=random"], rules=game, games=2, seed=1, port=0, db=folder / "ladder.db"
    )
    return (
        "some games were not played out"
        if results.forfeits or results.games_left or not results.games
        else None
    )


def main():
    names = arguments(__doc__, games="").games.split() or sorted(
        kind.short_name for kind in pyspiel.registered_games() if kind.default_loadable
    )
    passed = 0
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            try:
                problem = problem_with(f"openspiel:{name}", Path(folder))
            except OutflankError as error:
                problem = str(error)
        passed += problem is None
        print(f"{name}: {problem or 'ok'}", flush=True)
    print(f"{passed} of {len(names)} games pass.")


if __name__ == "__main__":
    main()
