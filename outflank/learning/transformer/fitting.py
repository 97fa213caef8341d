"""The training loop that both kinds of model share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from outflank.learning.checkpoints import Checkpoint
from outflank.learning.findings import Reporter
from outflank.support.errors import OutflankError

_PADDING = -100  # the label that PyTorch's loss ignores
_CURVE_POINTS = 20
_MOST_HELD_OUT_TOKENS = 30_000
_TOKENS_AT_ONCE = 2048
_WARM_UP, _COOL_DOWN = 0.02, 0.6


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass
class Fitting:
    """One training of a PyTorch model on games as tokens. Fill in the fields, and call `run`.

    The learning rate warms up to `rate`, stays there, and then falls linearly to the last step.
    """

    model: Any
    optimizers: Sequence[torch.optim.Optimizer]
    rate: float
    steps: int
    seed: int
    batch_for: Callable[[int], list[list[int]]]
    """A step's games depend only on its number, so a resumed run sees the same ones."""
    validation: list[list[int]]
    unlearned: int | None = None
    """A token that the model reads, but is not taught to write."""
    bfloat16: bool = False

    def run(self, checkpoint: Checkpoint, report: Reporter) -> list[dict[str, float]]:
        """Returns the loss curve."""
        done, curve, losses = self._restore(checkpoint)
        if done:
            report.say(f"Going on after {done:,} steps, from {checkpoint.path}.")
        else:
            curve.append({"step": 0, "held_out_loss": self._held_out_loss()})
            report.say(f"Validation loss before training: {curve[0]['held_out_loss']:.4f}")
        with report.bar("Training", self.steps) as progress:
            for step in range(done + 1, self.steps + 1):
                losses.append(self._step(step))
                if self._is_curve_point(step):
                    loss, losses = float(np.mean(losses)), []
                    curve.append({"step": step, "loss": loss, "held_out_loss": self._held_out_loss()})
                    report.say(f"Step {step:,}: loss {loss:.4f}, validation {curve[-1]['held_out_loss']:.4f}")
                if checkpoint.is_due:
                    checkpoint.save(self._arrays(), step=step, curve=curve, losses=losses)
                progress(step)
        return curve

    def _is_curve_point(self, step: int) -> bool:
        """Whether the step ends one of the equal parts of the training."""
        return step * _CURVE_POINTS // self.steps > (step - 1) * _CURVE_POINTS // self.steps

    def _summed_loss(self, games: Sequence[Sequence[int]]) -> torch.Tensor:
        longest = max(map(len, games))
        padded = [list(game) + [_PADDING] * (longest - len(game)) for game in games]
        tokens = torch.tensor(padded, device=device())
        with torch.autocast(device().type, torch.bfloat16, enabled=self.bfloat16):
            logits = self.model(input_ids=tokens[:, :-1].clamp(min=0), use_cache=False).logits
        labels = tokens[:, 1:].flatten()
        if self.unlearned is not None:
            labels = labels.masked_fill(labels == self.unlearned, _PADDING)
        return torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), labels, reduction="sum")

    def _step(self, step: int) -> float:
        torch.manual_seed((self.seed + step) % 2**63)
        self.model.train()
        games = self.batch_for(step)
        count, total = sum(len(game) - 1 for game in games), 0.0
        for part in _parts(games):
            loss: Any = self._summed_loss(part) / count
            loss.backward()
            total += loss.item()
        if not np.isfinite(total):
            raise OutflankError(f"the loss is no longer a number at step {step}; lower --rate")
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        left = (self.steps - step + 1) / self.steps
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = self.rate * min(1, step / (_WARM_UP * self.steps), left / _COOL_DOWN)
            optimizer.step()
            optimizer.zero_grad()
        return total

    def _held_out_loss(self) -> float:
        """Nats a token."""
        self.model.eval()
        tokens_a_step = sum(map(len, self.batch_for(1)))
        # A short training is measured on fewer games, or measuring would take most of its time.
        budget = min(_MOST_HELD_OUT_TOKENS, 2 * tokens_a_step * max(1, self.steps // 100))
        games = self.validation[: max(2, budget // len(self.validation[0]))]
        with torch.no_grad():
            total = sum(self._summed_loss(part).item() for part in _parts(games))
        return total / sum(len(game) - 1 for game in games)

    def _arrays(self) -> dict[str, NDArray[Any]]:
        tensors = {f"model/{name}": tensor for name, tensor in self.model.named_parameters()}
        for number, optimizer in enumerate(self.optimizers):
            for index, state in optimizer.state_dict()["state"].items():
                tensors |= {f"{number}/{index}/{name}": tensor for name, tensor in state.items()}
        return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}

    def _restore(self, checkpoint: Checkpoint) -> tuple[int, list[dict[str, float]], list[float]]:
        for name, tensor in self.model.named_parameters():
            saved = checkpoint.array(f"model/{name}", tensor.detach().cpu().numpy())
            tensor.data.copy_(torch.from_numpy(saved))
        for number, optimizer in enumerate(self.optimizers):
            state: dict[int, dict[str, torch.Tensor]] = {}
            for key, array in checkpoint.arrays.items():
                if key.startswith(f"{number}/"):
                    _, index, name = key.split("/")
                    state.setdefault(int(index), {})[name] = torch.from_numpy(array)
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        return (
            checkpoint.state.get("step", 0),
            checkpoint.state.get("curve", []),
            checkpoint.state.get("losses", []),
        )


def _parts(games: Sequence[list[int]]) -> list[Sequence[list[int]]]:
    """Small enough to stay in a CPU's cache, and to bound the memory that a large vocabulary takes."""
    size = max(1, _TOKENS_AT_ONCE // max(map(len, games)))
    games = sorted(games, key=len)  # so that little of a part is padding
    return [games[at : at + size] for at in range(0, len(games), size)]
