"""The extension picks the format: .txt .jsonl .sgf .ggf .pgn or .wtb, and .sgf or .jsonl for Go. Moves are legal
unless --raw is given; then they are written as the model made them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated

from typer import Option

from outflank.cli.games import Conversion
from outflank.cli.models import Model, ModelRules, chosen_model
from outflank.cli.options import Output, Seed, number_option
from outflank.cli.output import progress_bar, say
from outflank.games.records.files import extension_of, writer_for
from outflank.games.records.record import BadGameError, Record
from outflank.games.reversi.records.notation import moves_in
from outflank.games.reversi.records.record import PASS, GameRecord, replay
from outflank.learning.transformer.sampling import Sampling, sample_games
from outflank.learning.transformer.vocabulary import GO, Moves, Vocabulary
from outflank.support.errors import OutflankError
from outflank.support.files import check_distinct, check_writable
from outflank.support.text import shorten


def run(
    output: Output,
    model: Model = None,
    rules: ModelRules = None,
    games: Annotated[int, Option(min=1, metavar="N")] = 10,
    temperature: Annotated[float, number_option(0, 100, "0 always takes the likeliest move.")] = 1.0,
    opening: Annotated[str, Option(metavar="MOVES", help="To go on from: f5d6c3, or for Go 'Q16 D4'.")] = "",
    raw: Annotated[bool, Option("--raw", help="Do not mask illegal moves.")] = False,
    seed: Seed = 1,
) -> None:
    check_writable(output)
    extension = extension_of(output)
    path, language_model = chosen_model(model, rules)
    check_distinct(output, path)
    vocabulary = language_model.encoding.vocabulary
    writer_for(extension, vocabulary.rules)
    with progress_bar("Generating", games) as progress:
        sampling = Sampling(seed, temperature, _moves(opening, vocabulary), is_raw=raw)
        samples = list(sample_games(language_model, games, sampling, progress))
    records = (_record(sample.moves, vocabulary) for sample in samples)
    Conversion(skip_bad=False).write(_numbered(records), output)
    if raw:
        legal = sum(vocabulary.legal_length(sample.moves)[0] == len(sample.moves) for sample in samples)
        say(f"Every move is legal in {legal:,} of them.")
        if path.is_dir():
            well_formed = sum(sample.is_well_formed for sample in samples)
            say(f"The model's own text was valid SGF in {well_formed:,}.")


def _moves(opening: str, vocabulary: Vocabulary) -> Moves:
    if vocabulary is GO:
        return tuple(map(_go_move, re.findall(r"pass|[a-z]\d+|\w\w?", opening.lower())))
    try:
        return tuple(move for move in moves_in(opening) if move != PASS)
    except BadGameError as error:
        raise OutflankError(f"the opening's {error}") from None


def _go_move(name: str) -> int:
    """As GTP names it, or as SGF does."""
    if name in GO.move_names:
        return GO.move_names.index(name)
    try:
        return GO.rules.wire.read_move(name, GO.rules.start)
    except ValueError:
        raise OutflankError(
            f"the opening's {shorten(name, 20)!r} is not a point, such as Q16 or pd"
        ) from None


def _record(moves: Moves, vocabulary: Vocabulary) -> Record:
    if vocabulary is GO:
        return Record(moves, rules=GO.rules)
    with suppress(BadGameError):
        return replay(moves)
    return GameRecord(bytes(moves))


def _numbered(records: Iterable[Record]) -> Iterable[tuple[str, Record]]:
    return ((f"game {number}", record) for number, record in enumerate(records, 1))
