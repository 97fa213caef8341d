"""Asking a server that speaks OpenAI's chat completions, and telling an outage from a mistake."""

import math
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from http import HTTPStatus
from typing import Annotated, Any, NamedTuple, TypeAlias
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from outflank.agents.interface import Unavailable
from outflank.support.errors import OutflankError, require
from outflank.support.text import plain, shorten

Conversation: TypeAlias = list[dict[str, str]]

URL_VARIABLE, KEY_VARIABLE = "OPENAI_BASE_URL", "OPENAI_API_KEY"
_CONNECT_SECONDS = 10
_CHARACTERS_IN_A_TOKEN = 4
# A local server takes any key, and a word such as "x" or "none" cannot be kept out of a model's prose.
_SHORTEST_SECRET = 8
_PASSING = (
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.CONFLICT,
    HTTPStatus.TOO_EARLY,
    HTTPStatus.TOO_MANY_REQUESTS,
)


class UnreachableError(Unavailable):
    """Nothing that speaks the protocol is at the address. Before an event, that is more likely a wrong address."""


class Completion(NamedTuple):
    """One answer of the model. `thoughts` are what some servers send apart from its text."""

    text: str
    thoughts: str
    is_cut_off: bool
    tokens: int


class _Part(Struct):
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: Any = None
    reasoning: Any = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _Response(Struct):
    """The client library checks nothing that it receives."""

    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


@cache
def _completions(url: str, key: str, timeout: float) -> Any:
    """One client serves all the games of a process. Its own retries are off, since the referee does the waiting."""
    import openai

    limits = openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))
    return openai.OpenAI(base_url=url, api_key=key or "none", timeout=limits, max_retries=0).chat.completions


class Service:
    """Holds a server's address and key, and what is sent with each request. No text that leaves it has the key."""

    def __init__(
        self, url: str | None, key_env: str | None, timeout: float, request: Mapping[str, Any]
    ) -> None:
        require("llm", "llm")
        self._url, self._request = _checked_url(url or os.environ.get(URL_VARIABLE)), request
        self._key_env = key_env or KEY_VARIABLE
        self._key = os.environ.get(self._key_env, "").strip()
        if key_env and not self._key:  # it is not quoted, since it may be the key itself
            raise OutflankError(
                "key_env must name an environment variable that holds the key, and it names none"
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise OutflankError(f"the key in {self._key_env} has characters that no key has; copy it again")
        self._completions = _completions(self._url, self._key, timeout).with_raw_response

    def complete(self, conversation: Conversation) -> Completion:
        """Raises `Unavailable` for any failure, with an endless `retry_after` if waiting will not help."""
        import openai

        try:
            body = self._completions.create(messages=conversation, **self._request).content
        except openai.APIStatusError as error:
            raise self._refusal(error) from None
        except openai.APITimeoutError:
            raise Unavailable(f"{self._url} did not answer in time") from None
        except openai.APIError as error:
            raise UnreachableError(
                f"cannot reach {self._url}: {self._quoted(error.__cause__ or error)}"
            ) from None
        try:
            response = msgspec.json.decode(body.decode(errors="replace"), type=_Response)
        except (msgspec.MsgspecError, RecursionError):
            said = self._quoted(body.decode(errors="replace"))
            raise UnreachableError(f"{self._url} sent something that is no chat completion: {said}") from None
        return self._completion(response, conversation)

    def _completion(self, response: _Response, conversation: Conversation) -> Completion:
        choice, usage = response.choices[0], response.usage or _Usage()
        if choice.finish_reason == "error":
            raise Unavailable(f"{self._url} failed in the middle of an answer")
        message, content = choice.message, choice.message.content
        text = "".join(part.text for part in content) if isinstance(content, list) else content
        text, thoughts = text or message.refusal or "", message.reasoning_content or message.reasoning
        thoughts = thoughts if isinstance(thoughts, str) else ""
        tokens = usage.total_tokens or (usage.prompt_tokens or 0) + (usage.completion_tokens or 0)
        if tokens <= 0:  # a cap must hold even if the server does not count
            characters = len(text) + len(thoughts) + sum(len(said["content"]) for said in conversation)
            tokens = math.ceil(characters / _CHARACTERS_IN_A_TOKEN)
        is_cut_off = choice.finish_reason == "length"
        return Completion(self._without_key(text), self._without_key(thoughts), is_cut_off, tokens)

    def _refusal(self, error: Any) -> Unavailable:
        status = error.status_code
        reason = f"{self._url} answered {status}"
        if status == HTTPStatus.UNAUTHORIZED:  # its own words may quote a part of the key
            cause = (
                f"it refuses the key in {self._key_env}"
                if self._key
                else f"it needs a key in {self._key_env}"
            )
            return Unavailable(f"{reason}: {cause}", math.inf)
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        reason += f": {self._quoted(said)}" if said else ""
        if status == HTTPStatus.NOT_FOUND:
            reason += (
                ". Check the model's name, and that the url ends as the server's manual says, usually in /v1"
            )
        if (
            status in _PASSING or status >= HTTPStatus.INTERNAL_SERVER_ERROR
        ) and error.code != "insufficient_quota":
            return Unavailable(reason, _retry_after(error.response.headers))
        return Unavailable(reason, math.inf)

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text

    def _quoted(self, said: object) -> str:
        return plain(shorten(" ".join(self._without_key(str(said)).split()), 240)).rstrip(".")


def _checked_url(url: str | None) -> str:
    if not url:
        raise OutflankError(
            f"it needs its server's address: give url=http://HOST:PORT/v1, or set {URL_VARIABLE}"
        )
    if any(sign in url for sign in "@?#"):
        raise OutflankError(
            f"its url is stored and shown, so it cannot hold a password or a query; put the key in {KEY_VARIABLE}"
        )
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return url
    raise OutflankError(f"its url must be as in http://127.0.0.1:8080/v1, not {shorten(url, 200)!r}")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds. The standard header has those or a date, and OpenAI adds one in milliseconds."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return float(headers[name]) * unit
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
