"""Finding the move that a model names in its prose. Where a reader could not be sure, none is found."""

import re
from collections.abc import Collection

# An answer is at the end, and the patterns should not read a whole book.
_READ = 20_000
_THOUGHTS = re.compile(r"^.*</think(?:ing)?>|<think(?:ing)?>.*$", re.DOTALL)
_MARKUP = re.compile(r"[*`$]|\\(?:text\w*|math\w*)|\\[()\[\]]")
_LIST_NUMBER = re.compile(r"^[ \t]*\d+[.)][ \t]+(?=\S)", re.MULTILINE)
_FINAL = re.compile(r"\bfinal (?:answer|move|choice)\b(?: is\b| *[:=])[ :]*\n*|\\boxed")
_LABEL = re.compile(
    r"""(?:^[ #>-]*|["']|\b(?:my|best|chosen) )(?:move|answer)["']? *[:=] *\n*""", re.MULTILINE
)
_VERB = r"(?:play(?:ing)?|choose|pick|select|go (?:with|for)|take|move|slide|place|put|drop)"
_DECLARATION = re.compile(
    rf"(?:\bi(?:'ll|'d|'m| will| would| shall| am)?(?: going to| choose to| like to)?|\blet'?s|\blet me) {_VERB}\b"
    r"|\b(?:my|best|strongest) (?:next )?(?:move|choice|answer|option)(?: here)? (?:is|would be|will be)\b"
    r"|\bthe (?:move|answer) is\b"
)
_PRAISE = re.compile(r" (?:is|looks|seems) (?:the |my )?(?:best|strongest|move|choice|answer)\b")
_CONDITION = re.compile(r"\b(?:if|when|unless|after|suppose|whether|should)\b")
_NEGATION = re.compile(r"\b(?:not|never|cannot|avoid|illegal|bad|except|than|instead of)\b|n't\b")
_SECOND_THOUGHTS = re.compile(r"\b(?:actually|wait|instead|but|however|better|rather|thought|no)\b")
_OTHERS_MOVE = re.compile(r"\b(?:played|moved|last move|previous|opponent)\b")
_SENTENCE = re.compile(r"[^.!?;\n]*")
_ALTERNATIVE = re.compile(r"\s*(?:,?\s*or|/|,)\s*")
_NEXT_IN_A_LIST = re.compile(r"[\s\"',]*(?:and )?")
# Numbers that count something else.
_NOT_A_MOVE = r"(?<!player )(?<!row )(?<!turn )(?<!step )(?<!connect )"
_NOT_A_COUNT = r"(?! in a\b| discs?\b| stones?\b| pieces?\b|[.,]\d|'\w)"
_FEW_WORDS = 2


class _Mentions:
    """Finds the names of legal moves, and the words that are shaped like them, such as a1 beside f5."""

    def __init__(self, legal: Collection[str], others: Collection[str]) -> None:
        self.legal = {name.lower() for name in legal}
        names = sorted({*self.legal, *others}, key=len, reverse=True)
        shapes = {_shape(name) for name in names if re.search(r"\d", name)}
        either = "|".join(
            [*(re.escape(name).replace("_", "[ _]").replace(",", ", ?") for name in names), *sorted(shapes)]
        )
        self._pattern = re.compile(rf"(?<![a-z0-9]){_NOT_A_MOVE}(?:{either})(?![a-z0-9]){_NOT_A_COUNT}")

    def within(self, text: str, start: int = 0, end: int | None = None) -> list[re.Match[str]]:
        return list(self._pattern.finditer(text, start, len(text) if end is None else end))

    def name_of(self, mention: re.Match[str]) -> str:
        spaced = mention[0].replace(" ", "_")
        return spaced if spaced in self.legal else spaced.replace(",_", ",")


def _shape(name: str) -> str:
    """A pattern for the names that differ from this one only in their numbers, and in a column's letter."""
    return re.sub(r"\d+|.", _class_of, name)


def _class_of(part: re.Match[str]) -> str:
    before, after = part.string[part.start() - 1 : part.start()], part.string[part.end() : part.end() + 1]
    if part[0].isdigit():
        return r"\d{1,9}"
    is_a_coordinate = part[0].isalpha() and after.isdigit() and not before.isalpha()
    return "[a-z]" if is_a_coordinate else re.escape(part[0])


def move_in(
    answer: str, legal: Collection[str], others: Collection[str] = (), *, is_cut_off: bool = False
) -> str | None:
    """The name, in lower case, of the move that the answer settles on. It need not be legal.

    `others` are the lower-case names of moves that are not legal here. An answer that was cut off counts only if it
    had given its final answer.
    """
    text = _THOUGHTS.sub("", answer)[-_READ:].lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    mentions = _Mentions(legal, others)
    if (whole := text.strip()) in mentions.legal and not is_cut_off:
        return whole
    if not any(_MARKUP.search(name) for name in legal):
        text = _MARKUP.sub("", text)
    text = _LIST_NUMBER.sub("", text)
    if is_cut_off:  # its last word may be half of another
        text = text[: max(text.rfind("\n"), text.rfind(". "), 0)]
    for label in (_FINAL,) if is_cut_off else (_FINAL, _LABEL):
        if found := list(label.finditer(text)):
            line_end = text.find("\n", found[-1].end())
            return _first_of(text, mentions, found[-1].end(), len(text) if line_end < 0 else line_end)
    return None if is_cut_off else _declared(text, mentions) or _only_one(text, mentions, answer)


def _first_of(text: str, mentions: _Mentions, start: int, end: int) -> str | None:
    """None if it is ruled out, or is one of several."""
    found = mentions.within(text, start, end)
    if not found or _NEGATION.search(text, start, found[0].start()):
        return None
    for second in found[1:2]:
        between, is_legal = text[found[0].end() : second.start()], mentions.name_of(second) in mentions.legal
        if _ALTERNATIVE.fullmatch(between) or (is_legal and _NEXT_IN_A_LIST.fullmatch(between)):
            return None
    return mentions.name_of(found[0])


def _sentence_before(text: str, at: int) -> str:
    return re.split(r"[.!?;\n]|\bso\b|\bbut\b", text[max(0, at - 200) : at])[-1]


def _sentence_end(text: str, at: int) -> int:
    sentence = _SENTENCE.match(text, at)
    return sentence.end() if sentence else at


def _declared(text: str, mentions: _Mentions) -> str | None:
    """As in "I will play f5" or "f5 is best", unless the rest of the answer turns to another move."""
    claims = [
        (said.start(), _first_of(text, mentions, said.end(), _sentence_end(text, said.end())))
        for said in _DECLARATION.finditer(text)
    ]
    claims += [
        (m.start(), mentions.name_of(m)) for m in mentions.within(text) if _PRAISE.match(text, m.end())
    ]
    for at, name in sorted(claims, key=lambda claim: -claim[0]):
        before = _sentence_before(text, at)
        if name and not (_CONDITION.search(before) or _NEGATION.search(before)):
            end = _sentence_end(text, at)
            later = {mentions.name_of(mention) for mention in mentions.within(text, end)} & mentions.legal
            doubts = _SECOND_THOUGHTS.search(text.replace("better than", ""), end)
            return None if later - {name} and doubts else name
    return None


def _only_one(text: str, mentions: _Mentions, answer: str) -> str | None:
    """A move that stands alone on the last line, or the only one that is mentioned."""
    text = text.strip()
    last_line = text.rfind("\n") + 1
    found, closing = mentions.within(text), mentions.within(text, last_line)
    if len(closing) == 1 and not re.search(
        r"\w", text[last_line : closing[0].start()] + text[closing[0].end() :]
    ):
        is_a_list = text[last_line] in "-\N{BULLET}" and len(found) > 1
        return None if is_a_list else mentions.name_of(closing[0])
    if len({mentions.name_of(mention) for mention in found}) != 1:
        return None
    name, last = mentions.name_of(found[-1]), found[-1]
    sentence = _sentence_before(text, last.start()) + text[last.start() : _sentence_end(text, last.end())]
    if any(pattern.search(sentence) for pattern in (_NEGATION, _CONDITION, _OTHERS_MOVE)):
        return None
    # A number, or a word such as "up" or "pass", has other uses.
    is_plain = name.isdigit() or name.isalpha()
    stands_out = (
        len(text.split()) <= _FEW_WORDS or f"**{name}**" in answer.lower() or f"column {name}" in text
    )
    return name if stands_out or not is_plain else None
