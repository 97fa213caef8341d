"""Optional dependencies."""

from importlib.util import find_spec

from outflank.support.errors import OutflankError

_MODULES = {
    "plot": ("matplotlib",),
    "web": ("starlette", "uvicorn"),
    "transformer": ("torch", "transformers"),
    "openspiel": ("pyspiel",),
    "rl": ("pettingzoo",),
    "cluster": ("distributed",),
}


def require(extra: str, purpose: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise OutflankError(
            f"{purpose} needs the extra '{extra}'. In Outflank's folder: pip install '.[{extra}]'"
        )
