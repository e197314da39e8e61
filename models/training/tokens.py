"""Data sets that come as lists of tokens, turned back into text."""

import re
from collections.abc import Sequence

_CLINGS_LEFT = re.compile(r"[.,;:!?%)\]”’/-]+|['’](?:s|re|ve|ll|d|m)?|n['’]t")
_CLINGS_RIGHT = frozenset("([“‘$£€#/-")


class Detokenized:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.text = ""
        self._spans = []
        attached, quoted = True, False
        for token in ('"' if token in ("``", "''") else token.strip() for token in tokens):
            closing = token == '"' and quoted
            quoted ^= token == '"'
            if token and not (attached or closing or _CLINGS_LEFT.fullmatch(token)):
                self.text += " "
            self._spans.append((len(self.text), len(self.text) + len(token)))
            self.text += token
            attached = token in _CLINGS_RIGHT or (token == '"' and quoted) or (attached and not token)

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """Return the characters of the tokens from `first` up to `stop`."""
        start, end = self._spans[first][0], self._spans[stop - 1][1]
        return end - len(self.text[start:end].lstrip()), end
