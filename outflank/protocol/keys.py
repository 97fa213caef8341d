"""CURVE key files, and the list of who may take which name."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import zmq
from zmq.utils import z85

from outflank.support.decoding import read_text, read_toml
from outflank.support.errors import OutflankError, unknown
from outflank.support.files import write_text

_KEY_LENGTH = 40


@dataclass(frozen=True)
class KeyPair:
    """A public key and its secret one, in Z85 text."""

    public: str
    secret: str


@dataclass(frozen=True)
class ClientKeys:
    """What a client needs for CURVE: its own pair, and the server's public key."""

    own: KeyPair
    server: str


@dataclass(frozen=True)
class Members:
    """Who may connect, by their public keys. `read_members` reads it from the file given to `--allow`."""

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


def _read_certificate(path: Path) -> tuple[str | None, str | None]:
    """The public and the secret key, each None unless the file has a valid one."""
    from zmq.auth import load_certificate  # brings in asyncio

    # The library reads only plain ASCII files, and PowerShell or Notepad may have saved this one as UTF-16.
    with tempfile.TemporaryDirectory() as private_folder:
        copy = Path(private_folder, "certificate")
        copy.write_bytes(read_text(path).encode())
        try:
            public, secret = load_certificate(copy)
        except (ValueError, IndexError):
            return None, None
    return _if_valid(public), _if_valid(secret)


def _if_valid(key: bytes | None) -> str | None:
    return key.decode() if key and len(key) == _KEY_LENGTH and set(key) <= set(z85.Z85CHARS) else None


def _no_key(path: Path, kind: str, extension: str) -> OutflankError:
    return OutflankError(f"{path} holds no {kind} key: give the {extension} file that `outflank keys` wrote")


def read_public_key(path: Path) -> str:
    public, _ = _read_certificate(path)
    if public is None:
        raise _no_key(path, "public", ".key")
    return public


def read_key_pair(path: Path) -> KeyPair:
    public, secret = _read_certificate(path)
    if public is None or secret is None:
        raise _no_key(path, "secret", ".key_secret")
    return KeyPair(public, secret)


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
