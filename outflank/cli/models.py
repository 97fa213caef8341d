"""Choosing a language model by `--model` and `--rules`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

from typer import Option

from outflank.games.registry import open_rules
from outflank.support.errors import OutflankError

if TYPE_CHECKING:
    from outflank.learning.transformer.language import LanguageModel

Model: TypeAlias = Annotated[
    Path | None, Option("--model", metavar="PATH", help="From `train transformer`. [the shipped one]")
]
ModelRules: TypeAlias = Annotated[
    str | None, Option("--rules", metavar="NAME", help="reversi or go. [the model's, or else reversi]")
]


def chosen_model(path: Path | None, rules: str | None) -> "tuple[Path, LanguageModel]":
    """Without a path it is the game's shipped model. One of another game than `rules` is refused."""
    # NumPy is slow to import, and the other studies' help needs none of this.
    from outflank.agents.transformer import SHIPPED_MODELS
    from outflank.learning.transformer.loading import open_model

    spec = open_rules(rules).spec
    if spec.name not in SHIPPED_MODELS or {"size", "reversed"} & dict(spec.options).keys():
        raise OutflankError(f"a model learns Reversi, or Go on the 19x19 board, and not {spec.title}")
    path = path or SHIPPED_MODELS[spec.name]
    model = open_model(path)
    if rules and (learned := model.encoding.vocabulary.game) != spec.name:
        raise OutflankError(f"{path} is a model of {learned.title()}, not of {spec.name.title()}")
    return path, model
