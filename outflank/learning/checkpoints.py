"""A trainer's state, kept beside its output until the training is done."""

import shlex
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from outflank.agents.weights import Weights, load_weights, save_weights
from outflank.support.errors import OutflankError
from outflank.support.files import check_writable

_SECONDS_BETWEEN_SAVES = 20


def command_of(words: str, files: Sequence[Path], options: Mapping[str, Any]) -> str:
    """The command for a recipe. Folders are left out of it, because they are the user's own business."""
    command = ["outflank", *words.split(), *(path.name for path in files)]
    for name, value in options.items():
        if value is not None and value is not False:
            flag = "lambda" if name == "trace_decay" else name.replace("_", "-")
            command.append(f"--{flag}")
            if value is not True:
                command.append(str(value))
    return shlex.join(command)


class Checkpoint:
    """Saves a training as it goes, so that the same command can resume it and end with the same weights.

    Making one loads any saved `arrays` and `state`. The trainer calls `save` whenever one `is_due`, and at the end
    `finish`, which writes the output and removes the checkpoint.
    """

    def __init__(self, output: Path, kind: str, command: str, *, is_folder: bool = False) -> None:
        self.path = output.absolute().with_name(f"{output.absolute().name}.checkpoint")
        check_writable(self.path if is_folder else output)
        self._output, self._kind, self.command = output, kind, command
        self._due = time.monotonic() + _SECONDS_BETWEEN_SAVES
        self._data_digest = ""
        self.arrays: dict[str, NDArray[Any]] = {}
        self.state: dict[str, Any] = {}
        if self.path.exists():
            saved = load_weights(self.path, f"{kind} checkpoint")
            if saved.recipe.get("command") != command:
                raise OutflankError(
                    f"{self.path} is from an unfinished training with other settings:\n"
                    f"  {saved.recipe.get('command')} -o {shlex.quote(str(output))}\n"
                    "Run that to finish it, delete the file, or choose another output."
                )
            self.arrays, self.state = saved.arrays, saved.recipe.get("state", {})

    def check_data(self, digest: str) -> None:
        """For a training that reads games, which must be the same ones as before."""
        self._data_digest = digest
        if self.state.get("data", digest) != digest:
            raise OutflankError(
                f"the games have changed since {self.path} was saved; delete it to start again"
            )

    def array(self, name: str, fresh: NDArray[Any]) -> NDArray[Any]:
        """The saved array if there is a checkpoint. Kernels check no index, so it must be like the fresh one."""
        saved = self.arrays.get(name) if self.arrays else fresh
        if saved is None or saved.shape != fresh.shape or saved.dtype != fresh.dtype:
            raise OutflankError(f"{self.path} is damaged; delete it to train from the start")
        return saved

    @property
    def is_due(self) -> bool:
        return time.monotonic() > self._due

    def save(self, arrays: dict[str, NDArray[Any]], **state: Any) -> None:
        began = time.monotonic()
        recipe = {"command": self.command, "state": {**state, "data": self._data_digest}}
        save_weights(self.path, Weights(f"{self._kind} checkpoint", arrays, recipe), compress=False)
        # A large checkpoint is saved less often, so that saving takes a twentieth of the time at most.
        self._due = time.monotonic() + max(_SECONDS_BETWEEN_SAVES, 20 * (time.monotonic() - began))

    def finish(self, arrays: dict[str, NDArray[Any]], **recipe: Any) -> Weights:
        weights = Weights(self._kind, arrays, {"command": self.command, **recipe})
        save_weights(self._output, weights)
        self.discard()
        return weights

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
