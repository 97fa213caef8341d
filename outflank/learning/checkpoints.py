"""A trainer's state, kept beside its output until the training is done."""

import time
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from outflank.agents.weights import Weights, load_weights, save_weights
from outflank.errors import OutflankError
from outflank.files import check_writable

_SECONDS_BETWEEN_SAVES = 20


class Checkpoint:
    """The same command takes up where it stopped, and ends with the weights of an unbroken run."""

    def __init__(self, output: Path, kind: str, command: str) -> None:
        check_writable(output)
        self.path = output.with_name(f"{output.name}.checkpoint")
        self._output, self._kind, self._command = output, kind, command
        self._saved_at = time.monotonic()
        self.arrays: dict[str, NDArray[Any]] = {}
        self.state: dict[str, Any] = {}
        if self.path.exists():
            saved = load_weights(self.path, f"{kind} checkpoint")
            if saved.recipe.get("command") != command:
                raise OutflankError(
                    f"{self.path} is from an unfinished training with other settings:\n"
                    f"  {saved.recipe.get('command')}\n"
                    "Run that to finish it, delete the file, or choose another output."
                )
            self.arrays, self.state = saved.arrays, saved.recipe.get("state", {})

    def array(self, name: str, fresh: NDArray[Any]) -> NDArray[Any]:
        """The saved array if there is a checkpoint. Kernels check no index, so it must be like the fresh one."""
        saved = self.arrays.get(name) if self.arrays else fresh
        if saved is None or saved.shape != fresh.shape or saved.dtype != fresh.dtype:
            raise OutflankError(f"{self.path} is damaged; delete it to train from the start")
        return saved

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES

    def save(self, arrays: dict[str, NDArray[Any]], **state: Any) -> None:
        recipe = {"command": self._command, "state": state}
        save_weights(self.path, Weights(f"{self._kind} checkpoint", arrays, recipe), compress=False)
        self._saved_at = time.monotonic()

    def finish(self, arrays: dict[str, NDArray[Any]], **recipe: Any) -> Weights:
        weights = Weights(self._kind, arrays, {"command": self._command, **recipe})
        save_weights(self._output, weights)
        self.path.unlink(missing_ok=True)
        return weights
