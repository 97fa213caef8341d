"""Opening a language model of either kind."""

from pathlib import Path

from outflank.learning.transformer.language import LanguageModel, MoveModel
from outflank.support.errors import require


def open_model(path: Path) -> LanguageModel:
    """A file of move tokens, or the folder of a fine-tuned text model."""
    if not path.is_dir():
        return MoveModel(path)
    require("transformer", "a fine-tuned text model")
    from outflank.learning.transformer.text_model import TextModel  # it needs PyTorch, which is optional

    return TextModel(path)
