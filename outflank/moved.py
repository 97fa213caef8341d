"""Where the first release kept its public classes. A pickle names a class by its module, so these must still load."""

import sys
from importlib import import_module

_FORMER_MODULES = ("rules", "rules.position", "rules.square", "rules.game", "errors")
_PRESENT_MODULES = {
    "Position": "games.reversi",
    "Square": "games.reversi",
    "Game": "games.reversi",
    "Color": "games.terms",
    "Termination": "games.terms",
    "IllegalMoveError": "games.terms",
    "OutflankError": "support.errors",
}


def _moved_class(name: str) -> object:
    if name not in _PRESENT_MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"outflank.{_PRESENT_MODULES[name]}"), name)


def keep_former_modules() -> None:
    for former in _FORMER_MODULES:
        module = sys.modules[f"outflank.{former}"] = type(sys)(f"outflank.{former}")
        vars(module).update(__getattr__=_moved_class, __path__=[])
