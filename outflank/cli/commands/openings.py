"""It plays random openings that differ up to symmetry, and keeps those that SPEC scores closest to 0."""

import shlex
from itertools import islice
from typing import Annotated

from typer import Option

from outflank.agents.spec import parse_one
from outflank.cli.loading import load_here
from outflank.cli.options import OneSpec, Output, Seed
from outflank.cli.output import progress_bar, say
from outflank.learning.openings import most_even, random_openings
from outflank.support.errors import OutflankError
from outflank.support.files import check_writable, write_text
from outflank.support.text import plain


def run(
    spec: OneSpec,
    output: Output,
    count: Annotated[int, Option(min=1, metavar="N", help="How many to keep.")] = 3000,
    candidates: Annotated[
        int | None, Option(min=1, metavar="N", help="How many to rate. [8 x count]")
    ] = None,
    moves: Annotated[int, Option(min=1, max=50, metavar="N", help="Moves in each.")] = 8,
    seed: Seed = 1,
) -> None:
    check_writable(output)
    new_agent, candidates = load_here(parse_one(spec)), candidates or 8 * count
    games = list(islice(random_openings(moves, seed), candidates))
    if len(games) < count:
        raise OutflankError(
            f"there are only {len(games):,} distinct candidates; lower --count or raise --moves"
        )
    with progress_bar("Rating openings", len(games)) as progress:
        kept = most_even(games, count, new_agent, progress)
    recipe = f"{shlex.quote(spec)} --count {count} --candidates {candidates} --moves {moves} --seed {seed}"
    header = [f"# outflank openings {plain(recipe)}", f"# Each is rated within {kept[-1][0]:.3g} of even."]
    write_text(output, "\n".join([*header, *sorted(opening for _, opening in kept), ""]))
    say(f"Wrote {count:,} openings to {output}, each rated within {kept[-1][0]:.3g} of even.")
