"""CURVE key files, and the list of who may take which name."""

import re
from dataclasses import dataclass
from pathlib import Path

import zmq
from zmq.utils import z85

from outflank.support.decoding import read_text, read_toml
from outflank.support.errors import OutflankError, unknown
from outflank.support.files import write_text


@dataclass(frozen=True)
class KeyPair:
    public: str
    secret: str


@dataclass(frozen=True)
class ClientKeys:
    own: KeyPair
    server: str


@dataclass(frozen=True)
class Members:
    agents: dict[str, str]
    """Each name, and the public key that may take it."""
    monitors: frozenset[str]

    def knows(self, key: str) -> bool:
        return key in self.monitors or key in self.agents.values()


def create_keys(stem: Path) -> tuple[Path, Path]:
    """Write ZeroMQ certificate files. Returns the public one and the secret one."""
    public_file, secret_file = Path(f"{stem}.key"), Path(f"{stem}.key_secret")
    for path in (public_file, secret_file):
        if path.exists():
            raise OutflankError(f"{path} already exists; choose another name, or delete it first")
    public, secret = (key.decode() for key in zmq.curve_keypair())
    certificate = f'curve\n    public-key = "{public}"\n'
    write_text(
        secret_file, f'# Keep this file to yourself.\n{certificate}    secret-key = "{secret}"\n', 0o600
    )
    write_text(public_file, f"# This file may be shared.\n{certificate}")
    return public_file, secret_file


def _read_key(path: Path, kind: str, hint: str) -> str:
    found = re.search(rf'^\s*{kind}-key\s*=\s*"(.{{40}})"', read_text(path), re.MULTILINE)
    if not found or not set(found[1].encode()) <= set(z85.Z85CHARS):
        raise OutflankError(f"{path} holds no {kind} key: give the {hint} file that `outflank keys` wrote")
    return found[1]


def read_public_key(path: Path) -> str:
    return _read_key(path, "public", ".key")


def read_key_pair(path: Path) -> KeyPair:
    return KeyPair(read_public_key(path), _read_key(path, "secret", ".key_secret"))


def read_client_keys(key: Path | None, server_key: Path | None) -> ClientKeys | None:
    if key is None and server_key is None:
        return None
    if key is None or server_key is None:
        raise OutflankError(
            "give both --key (your .key_secret file) and --server-key (the server's .key file)"
        )
    return ClientKeys(read_key_pair(key), read_public_key(server_key))


def read_members(path: Path) -> Members:
    sections = read_toml(path)
    keys: dict[str, dict[str, str]] = {"agents": {}, "monitors": {}}
    for section, entries in sections.items():
        if section not in keys:
            raise OutflankError(f"{path}: {unknown('section', section, keys)}")
        if not isinstance(entries, dict) or not all(isinstance(file, str) for file in entries.values()):
            raise OutflankError(f'{path}: each line under [{section}] must be NAME = "FILE.key"')
        keys[section] = {name: read_public_key(path.parent / file) for name, file in entries.items()}
    return Members(keys["agents"], frozenset(keys["monitors"].values()))
