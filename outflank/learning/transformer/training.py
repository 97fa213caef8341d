"""Training a GPT-2 on game records: a small one over move tokens, or a pretrained one on SGF text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from outflank.agents.transformer import Architecture, Header, load_model, save_model
from outflank.learning.checkpoints import Checkpoint, command_of
from outflank.learning.findings import Reporter
from outflank.learning.transformer import text_model
from outflank.learning.transformer.corpus import Corpus, read_corpus
from outflank.learning.transformer.fitting import Fitting, device
from outflank.learning.transformer.language import Encoding, MoveTokens
from outflank.learning.transformer.vocabulary import GO, GO_PASS, REVERSI, Moves, folded, image_of
from outflank.support.errors import OutflankError

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5
_WEIGHT_DECAY = 0.05
_ALIKE_WITHIN_POINTS = 3
_EMBEDDING_DEVIATION = 0.05


@dataclass(frozen=True)
class Settings:
    """The options of `train transformer`.

    The model is a pretrained `base`, the file `start_from`, or else a new one of `layers`, `width` and `heads`.
    """

    steps: int
    batch: int
    rate: float
    random_share: float
    seed: int
    base: str | None = None
    layers: int | None = None
    width: int | None = None
    heads: int | None = None
    augment: bool = False
    start_from: Path | None = None
    bfloat16: bool = False


def new_network(architecture: Architecture) -> Any:
    library: Any = transformers
    config = library.GPT2Config(
        vocab_size=architecture.tokens,
        n_positions=architecture.context,
        n_layer=architecture.layers,
        n_embd=architecture.width,
        n_head=architecture.heads,
        n_inner=architecture.inner_width,
        activation_function="relu",
        resid_pdrop=0.0,
        embd_pdrop=0.0,
        attn_pdrop=0.0,
        bos_token_id=architecture.tokens - 1,
        eos_token_id=architecture.tokens - 1,
    )
    return library.GPT2LMHeadModel(config).to(device())


def _point_embeddings(width: int) -> torch.Tensor:
    """Random, but alike for points that are near each other. From games alone that takes very long to learn."""
    points = torch.cartesian_prod(*[torch.arange(float(GO.board_size))] * 2)
    covariance = torch.exp(-torch.cdist(points, points) / _ALIKE_WITHIN_POINTS)
    return torch.as_tensor(
        _EMBEDDING_DEVIATION * torch.linalg.cholesky(covariance) @ torch.randn(GO_PASS, width)
    )


def _move_model(
    settings: Settings, encoding: Encoding, fold: bool
) -> tuple[Any, Architecture, dict[str, Any] | None]:
    """New, or from a file. Then that file's recipe comes with it."""
    if settings.start_from is None:
        assert settings.layers and settings.width and settings.heads
        architecture = Architecture(
            tokens=encoding.end[0] + 1,
            context=encoding.context,
            layers=settings.layers,
            width=settings.width,
            heads=settings.heads,
        )
        model = new_network(architecture)
        if encoding.vocabulary is GO:
            model.transformer.wte.weight.data[:GO_PASS] = _point_embeddings(settings.width)
        return model, architecture, None
    header, network = load_model(settings.start_from)
    if (header.game, header.is_folded) != (encoding.vocabulary.game, fold):
        raise OutflankError(f"{settings.start_from} learned another game, or differs in --augment")
    model = new_network(header.architecture)
    model.transformer.load_state_dict(
        {name: torch.from_numpy(array) for name, array in network.weights.items()}
    )
    return model, header.architecture, header.recipe


def _batches(
    corpus: Corpus, encoding: Encoding, settings: Settings, fold: bool
) -> Callable[[int], list[list[int]]]:
    """Each pass over the games has its own order."""
    vocabulary, count = corpus.vocabulary, len(corpus.training)

    @lru_cache(maxsize=2)
    def order(epoch: int) -> NDArray[Any]:
        return np.random.default_rng([settings.seed, epoch]).permutation(count)

    def game(number: int, rng: Random) -> Moves:
        if rng.random() < settings.random_share:
            moves = vocabulary.random_game(rng)
        else:
            epoch, place = divmod(number, count)
            moves = corpus.training[order(epoch)[place]]
        symmetry = rng.choice(vocabulary.symmetries)
        return folded(moves) if fold else image_of(moves, symmetry)

    def batch_for(step: int) -> list[list[int]]:
        rng = Random(f"{settings.seed} {step}")
        numbers = range((step - 1) * settings.batch, step * settings.batch)
        return [encoding.game(game(number, rng)) for number in numbers]

    return batch_for


def train(
    settings: Settings, files: Sequence[Path], output: Path, credit: str, report: Reporter
) -> list[dict[str, float]]:
    """Returns the loss curve."""
    options = asdict(settings) | {"start_from": settings.start_from and settings.start_from.name}
    checkpoint = Checkpoint(
        output, "transformer", command_of("train transformer", files, options), is_folder=bool(settings.base)
    )
    if settings.base:
        text_model.check_replaceable(output)
    elif settings.width and settings.heads and settings.width % settings.heads:
        raise OutflankError(f"--width ({settings.width}) must be a multiple of --heads ({settings.heads})")
    corpus = read_corpus(files, report.say, even_only=bool(settings.base))
    checkpoint.check_data(corpus.digest)
    torch.manual_seed(settings.seed)
    fold = corpus.vocabulary is REVERSI and not settings.augment and not settings.base
    encoding: Encoding
    if settings.base:
        model, tokenizer = text_model.load_pretrained(settings.base)
        encoding, matrices = text_model.SgfText(corpus.vocabulary, model, tokenizer), []
    else:
        encoding = MoveTokens(corpus.vocabulary)
        model, architecture, earlier = _move_model(settings, encoding, fold)
        encoding = MoveTokens(corpus.vocabulary, architecture.context)
        matrices = [tensor for tensor in model.transformer.h.parameters() if tensor.dim() == 2]
    others = [tensor for tensor in model.parameters() if not any(tensor is matrix for matrix in matrices)]
    optimizers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(others, betas=(0.9, 0.95), weight_decay=0, fused=True)
    ]
    if matrices:
        optimizers.append(Muon(matrices, settings.rate, _WEIGHT_DECAY))
    report.say(f"{model.num_parameters():,} parameters, on the {'CPU' if device().type == 'cpu' else 'GPU'}.")

    validation = [encoding.game(folded(moves) if fold else moves) for moves in corpus.validation]
    Random(0).shuffle(validation)
    fitting = Fitting(
        model,
        optimizers,
        rate=settings.rate,
        steps=settings.steps,
        seed=settings.seed,
        batch_for=_batches(corpus, encoding, settings, fold),
        validation=validation,
        # Nearly every pass in the games only stands between the stones of a handicap.
        unlearned=GO_PASS if corpus.vocabulary is GO and not settings.base else None,
        bfloat16=settings.bfloat16,
    )
    curve = fitting.run(checkpoint, report)

    recipe = {
        "command": checkpoint.command,
        **options,
        "credit": credit,
        "games": len(corpus.training),
        "test_games": len(corpus.test),
        "games_sha256": corpus.digest,
        "curve": curve,
    }
    if settings.base:
        text_model.save_text_model(output, model, tokenizer, corpus.vocabulary, recipe)
    else:
        recipe["earlier"] = earlier
        weights = {name: tensor.cpu().numpy() for name, tensor in model.transformer.state_dict().items()}
        save_model(output, Header(corpus.vocabulary.game, architecture, fold, recipe), weights)
    checkpoint.discard()
    return curve


# Muon (Jordan et al. 2024): momentum whose every update is made roughly orthogonal. PyTorch's own works in
# bfloat16, which most CPUs multiply very slowly.


def _orthogonal(matrix: torch.Tensor) -> torch.Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    x = matrix / (torch.linalg.matrix_norm(matrix) + 1e-7)
    for _ in range(_ITERATIONS):
        gram = x @ x.T
        x = a * x + (b * gram + c * gram @ gram) @ x
    return torch.as_tensor(x)


class Muon(torch.optim.Optimizer):
    """An optimizer for a model's weight matrices. Its other parameters need another, such as AdamW."""

    def __init__(self, matrices: Iterable[torch.Tensor], lr: float, weight_decay: float) -> None:
        """Updates are scaled to the size of AdamW's, so that one learning rate serves both."""
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                update = _orthogonal(matrix.grad.lerp(momentum, _MOMENTUM)) * 0.2 * max(matrix.shape) ** 0.5
                matrix.data.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=group["lr"])
