"""A pretrained GPT-2 that reads and writes games as SGF text, one game a line."""

import inspect
import json
import re
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from sgfmill import sgf_grammar

from outflank.agents.transformer import FORMAT_VERSION
from outflank.agents.weights import too_new
from outflank.learning.transformer.fitting import device
from outflank.learning.transformer.language import Predictor, Sample, Tokens
from outflank.learning.transformer.vocabulary import BY_GAME, Moves, Vocabulary
from outflank.support.decoding import read_text
from outflank.support.errors import OutflankError
from outflank.support.files import write_text
from outflank.support.text import shorten

_RECIPE = "outflank.json"
_COLORS = "BW"
_MOVE = re.compile(r";\s*([BW])\[(\w*)\]")
_TOKENS_A_MOVE = 5


def load_pretrained(name: str) -> tuple[Any, Any]:
    """The model and its tokenizer, by a hub's name or from a folder. No pickle and no remote code is run."""
    library: Any = transformers
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    try:
        if (kind := library.AutoConfig.from_pretrained(name).model_type) != "gpt2":
            raise OutflankError(f"{name} is a model of the kind {kind!r}, and a GPT-2 is needed")
        model = library.GPT2LMHeadModel.from_pretrained(
            name,
            use_safetensors=True,
            dtype=torch.float32,
            attn_pdrop=0.0,  # dropout in the attention more than doubles a step's time on a CPU
        )
        return model.to(device()), library.AutoTokenizer.from_pretrained(name)
    except OutflankError:
        raise
    except Exception as error:  # the hub, the config and the weights each have errors of their own
        raise OutflankError(
            f"cannot load the model {name}: {shorten(' '.join(str(error).split()), 300)}"
        ) from None


class SgfText:
    """An `Encoding` that writes a game as SGF, in the tokens of a pretrained model.

    Each move is tokenised alone, so that sampling can tell which tokens lead to a legal one.
    """

    def __init__(self, vocabulary: Vocabulary, model: Any, tokenizer: Any) -> None:
        self.vocabulary, self._tokenizer = vocabulary, tokenizer
        self._encode = cache(lambda text: tuple(tokenizer.encode(text, add_special_tokens=False)))
        self.start: Tokens = self._encode(f"{vocabulary.sgf_header};")
        self.end: Tokens = (*self._encode(")"), *self._encode("\n"))
        wanted = len(self.start) + len(self.end) + _TOKENS_A_MOVE * vocabulary.longest_game
        self.context: int = min(model.config.n_positions, wanted)
        self._numbers = {name: move for move, name in enumerate(vocabulary.move_names)}

    def move(self, player: int, move: int) -> Tokens:
        return self._encode(f"{_COLORS[player]}[{self.vocabulary.move_names[move]}];")

    def game(self, moves: Moves) -> list[int]:
        state, tokens = self.vocabulary.rules.start, list(self.start)
        for move in moves:
            tokens += self.move(state.player, move)
            state = state.play(move)
        return [*tokens, *self.end][: self.context]

    def read(self, tokens: Sequence[int]) -> Sample:
        """A game that ran out of room is closed after its last whole node."""
        text = self._tokenizer.decode(tokens).strip()
        if not text.endswith(")"):
            text = text.rpartition(";")[0] + ")"
        plays = _MOVE.findall(text)
        moves = tuple(self._numbers[name] for _, name in plays if name in self._numbers)
        alternates = self._takes_turns("".join(color for color, _ in plays), moves)
        try:
            sgf_grammar.parse_sgf_game(text.encode())
        except ValueError:
            return Sample(moves, False, alternates)
        return Sample(moves, len(moves) == len(plays), alternates)

    def _takes_turns(self, colors: str, moves: Moves) -> bool:
        """Where passes are not written, the rules can tell whose turn it is only while the moves are legal."""
        rules = self.vocabulary.rules
        if not rules.has_forced_passes:
            return all(color == _COLORS[ply % 2] for ply, color in enumerate(colors))
        states = rules.states_along(None, moves[: self.vocabulary.legal_length(moves)[0]])
        return all(color == _COLORS[state.player] for color, state in zip(colors, states, strict=False))


def check_replaceable(folder: Path) -> None:
    if not folder.exists():
        return
    is_model_or_empty = folder.is_dir() and ((folder / _RECIPE).exists() or not any(folder.iterdir()))
    if not is_model_or_empty:
        raise OutflankError(f"a fine-tuned model is a folder, and {folder} is already something else")


def save_text_model(
    folder: Path, model: Any, tokenizer: Any, vocabulary: Vocabulary, recipe: dict[str, Any]
) -> None:
    draft = folder.with_name(f".{folder.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    model.save_pretrained(draft)
    tokenizer.save_pretrained(draft)
    write_text(
        draft / _RECIPE, json.dumps({"version": FORMAT_VERSION, "game": vocabulary.game, "recipe": recipe})
    )
    folder.mkdir(exist_ok=True)
    # The recipe goes last, because it marks the folder as a whole model.
    for file in sorted(draft.iterdir(), key=lambda file: file.name == _RECIPE):
        file.replace(folder / file.name)
    draft.rmdir()


class TextModel:
    """The `LanguageModel` in a folder that `train transformer --base` wrote."""

    is_folded = False

    def __init__(self, folder: Path) -> None:
        try:
            header = json.loads(read_text(folder / _RECIPE))
            self.recipe = dict(header["recipe"])
            vocabulary, is_newer = BY_GAME[header["game"]], header["version"] > FORMAT_VERSION
        except (OutflankError, ValueError, KeyError, TypeError):
            raise OutflankError(f"{folder} is not a model from `outflank train transformer --base`") from None
        if is_newer:
            raise too_new(folder)
        self._model, tokenizer = load_pretrained(str(folder))
        self.encoding = SgfText(vocabulary, self._model, tokenizer)

    def loss(self, tokens: Sequence[int]) -> float:
        ids = torch.tensor(tokens, device=device())
        with torch.no_grad():
            logits = self._model(input_ids=ids[None, :-1], use_cache=False).logits[0]
        return torch.nn.functional.cross_entropy(logits, ids[1:], reduction="sum").item()

    def predictor(self) -> Predictor:
        memory = None
        # transformers 5 renamed it.
        name = "cache" if "cache" in inspect.signature(self._model.forward).parameters else "past_key_values"

        def predict(tokens: NDArray[Any]) -> NDArray[Any]:
            nonlocal memory
            with torch.no_grad():
                ids = torch.tensor(tokens, device=device())
                output = self._model(input_ids=ids, use_cache=True, logits_to_keep=1, **{name: memory})
            memory = output[name]
            return np.asarray(output.logits[:, -1].cpu())

        return predict
