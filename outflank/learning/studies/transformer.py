"""How well a language model has learned a game."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from outflank.learning.findings import Column, Findings, HeatMap, Reporter, Table
from outflank.learning.transformer.corpus import Corpus, read_corpus
from outflank.learning.transformer.language import LanguageModel, MoveModel, Sample
from outflank.learning.transformer.sampling import Sampling, sample_games
from outflank.learning.transformer.vocabulary import REVERSI, Moves, Vocabulary, folded
from outflank.support.errors import OutflankError

_OPENING_MOVES = 10
_ZONES = ("centre", "sides", "corners")


def _predictions(model: MoveModel, name: str, games: Sequence[Moves], report: Reporter) -> dict[str, Any]:
    """The first choice is among the moves, without any mask."""
    vocabulary = model.encoding.vocabulary
    moves_seen = legal = same = 0
    with report.bar(f"Predicting {name} games", len(games)) as progress:
        for done, game in enumerate(games, 1):
            moves = (folded(game) if model.is_folded else game)[: model.encoding.context - 1]
            logits = model.network.logits(np.array([model.encoding.game(moves)[: len(moves)]]))
            choices = logits[0, :, :-1].argmax(axis=1).tolist()  # the last token ends a game
            state = vocabulary.rules.start
            for choice, move in zip(choices, moves, strict=True):
                moves_seen += 1
                if choice in state.legal_moves:
                    legal += 1
                if choice == move:
                    same += 1
                state = state.play(move)
            progress(done)
    return {"source": name, "games": len(games), "legal": legal / moves_seen, "played": same / moves_seen}


def _sample_figures(
    vocabulary: Vocabulary, samples: list[Sample], known: set[Moves] | None
) -> dict[str, Any]:
    legal_moves = judged_moves = whole = 0
    for moves, _, alternates in samples:
        length, state = vocabulary.legal_length(moves)
        legal_moves += length
        judged_moves += min(length + 1, len(moves))
        if alternates and length == len(moves) and (vocabulary.may_stop_early or state.is_over):
            whole += 1
    new = None
    if known is not None:
        new = sum(vocabulary.canonical(moves) not in known for moves, *_ in samples) / len(samples)
    return {
        "games": len(samples),
        "legal_moves": legal_moves / max(judged_moves, 1),
        "whole": whole / len(samples),
        "new": new,
        "well_formed": sum(sample.is_well_formed for sample in samples) / len(samples),
        "alternate": sum(sample.alternates for sample in samples) / len(samples),
        "length": sum(len(sample.moves) for sample in samples) / len(samples),
    }


def _openings(vocabulary: Vocabulary, name: str, games: Sequence[Moves]) -> tuple[dict[str, Any], HeatMap]:
    """The zones cut the board in three both ways, so that a corner zone is 2x2 in Reversi and 6x6 in Go."""
    size = vocabulary.board_size
    points = []
    for game in games:
        moves = folded(game) if vocabulary is REVERSI else game
        points += [move for move in moves[:_OPENING_MOVES] if move < size**2]  # without passes
    shares = np.bincount(points, minlength=size**2).reshape(size, size) / max(len(points), 1)
    is_outer = np.minimum(np.arange(size), np.arange(size)[::-1]) < size // 3
    # A point's place in `_ZONES` is the number of directions in which it lies in an outer third.
    zone = is_outer[:, None].astype(int) + is_outer
    row = {"source": name} | {label: float(shares[zone == at].sum()) for at, label in enumerate(_ZONES)}
    return row, HeatMap(f"First {_OPENING_MOVES} moves: {name}", shares.tolist())


def _loss(model: LanguageModel, games: Sequence[Moves], report: Reporter) -> dict[str, Any]:
    total, tokens_seen = 0.0, 0
    with report.bar("Measuring the loss", len(games)) as progress:
        for done, game in enumerate(games, 1):
            tokens = model.encoding.game(folded(game) if model.is_folded else game)
            total += model.loss(tokens)
            tokens_seen += len(tokens) - 1
            progress(done)
    return {"games": len(games), "loss": total / tokens_seen}


def _kept_a_test_split(recipe: dict[str, Any]) -> bool:
    earlier = recipe.get("earlier")
    return "test_games" in recipe and (not earlier or _kept_a_test_split(earlier))


def _games_of(corpus: Corpus, split: str, model: LanguageModel) -> list[Moves]:
    if split == "test" and not _kept_a_test_split(model.recipe):
        raise OutflankError(
            "this model was trained without a test split; to test it, give newer games with --split all"
        )
    splits = {"validation": corpus.validation, "test": corpus.test}
    games = splits.get(split, corpus.training + corpus.validation + corpus.test)
    if not games:
        raise OutflankError("these files hold too few games to have a test split")
    return games


def study(
    model: LanguageModel, files: Sequence[Path], split: str, games: int, seed: int, report: Reporter
) -> Findings:
    """`split` is validation, test or all. In Go only games without a handicap count."""
    vocabulary, rng, tables = model.encoding.vocabulary, Random(seed), []
    sources: dict[str, Sequence[Moves]] = {}
    known = None
    if files:
        corpus = read_corpus(files, report.say, even_only=True)
        if corpus.vocabulary is not vocabulary:
            learned, given = vocabulary.game.title(), corpus.vocabulary.game.title()
            raise OutflankError(f"the model learned {learned}, but the files hold {given}")
        sources["held-out"] = _games_of(corpus, split, model)
        columns = [
            Column("split", "Split"),
            Column("games", "Count", ","),
            Column("loss", "Nats a token", ".4f"),
        ]
        row = {"split": split} | _loss(model, sources["held-out"], report)
        tables.append(Table("loss", "The loss on the held-out games", columns, [row]))
        known = {vocabulary.canonical(game[: vocabulary.longest_game]) for game in corpus.training}
    sources["random"] = [vocabulary.random_game(rng) for _ in range(games)]
    if isinstance(model, MoveModel):  # a text model's first choice is not one token
        columns = [
            Column("source", "Games"),
            Column("games", "Count", ","),
            Column("legal", "Is legal", ".1%"),
            Column("played", "Is the move played", ".1%"),
        ]
        rows = [_predictions(model, name, source, report) for name, source in sources.items()]
        tables.append(Table("first_choices", "The model's first choice", columns, rows))
    with report.bar("Sampling", games) as progress:
        samples = list(sample_games(model, games, Sampling(seed, is_raw=True), progress))
    columns = [
        Column("games", "Count", ","),
        Column("legal_moves", "Legal moves", ".1%"),
        Column("whole", "Whole legal games", ".1%"),
        Column("new", "New", ".1%"),
        Column("well_formed", "Well formed", ".1%"),
        Column("alternate", "Colours alternate", ".1%"),
        Column("length", "Mean moves", ".0f"),
    ]
    title = "Raw samples, with moves counted up to the first illegal one"
    tables.append(Table("samples", title, columns, [_sample_figures(vocabulary, samples, known)]))
    sources = {"model": [sample.moves for sample in samples], **sources}
    zones, maps = zip(*(_openings(vocabulary, name, source) for name, source in sources.items()), strict=True)
    columns = [Column("source", "Games"), *(Column(zone, zone.title(), ".1%") for zone in _ZONES)]
    tables.append(Table("openings", f"Where the first {_OPENING_MOVES} moves fall", columns, zones))
    remark = "" if files else "Name the files that it learned from, to measure it on their held-out games."
    return Findings(tables, maps, {"game": vocabulary.game}, remark)
