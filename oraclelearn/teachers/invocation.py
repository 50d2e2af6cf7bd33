"""Between a configuration and the words of a command, in both directions."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from oraclelearn.domain import Domain
from oraclelearn.errors import InputError

REST = "{flags}"
_PLACEHOLDER = re.compile(r"(?<!\$)\{([^{}]+)\}")  # ${name} belongs to a shell
_FOLDER = "\0"  # stands for {tmp} while words are quoted: no argument can hold it

Setting = tuple[int, int]  # an option and a level


class Invocation:
    """An option's value goes where a word has `{name}`. The others are arguments, at `{flags}` or last.

    A flag's value is its name. An empty value is no argument. Within a longer word, `{flags}` joins them
    by blanks.
    """

    def __init__(self, domain: Domain, command: Sequence[str] = ()) -> None:
        self._joining = [word for word in command if word != REST and "flags" in _PLACEHOLDER.findall(word)]
        self.domain, self._command = domain, [*command] + [REST] * (REST not in command and not self._joining)
        named = {name for word in command for name in _PLACEHOLDER.findall(word)} - {"flags"}
        self._placed = {domain.index[name] for name in named if name in domain.index}
        self.needs_folder = "tmp" in named and "tmp" not in domain.index
        unplaced = [o.name for o in domain.options if not o.is_flag and o.name not in named]
        for name in sorted(named - {"job", "tmp", *domain.names}):
            if meant := get_close_matches(name.lower(), unplaced, 1, 0.75):
                raise InputError(f"the command has {{{name}}}, but the option is called {meant[0]}")
        if self._joining:
            self._require_plain()

    def _require_plain(self) -> None:
        """Whoever splits the joined word again may be a shell, which must find nothing in it to interpret."""
        texts = (text for i, own in enumerate(self._texts) if i not in self._placed for text in own)
        if odd := next((text for text in texts if text and shlex.quote(text) != text), None):
            raise InputError(
                f"{odd!r:.80} has a blank or a character that a shell would interpret, so it cannot go "
                f"into {self._joining[0]!r:.80}. Make {REST} a word of its own, or place this value "
                "with --option NAME=,VALUE and {NAME}"
            )

    def text(self, option: int, level: int) -> str:
        return self._texts[option][level]

    @cached_property
    def _texts(self) -> list[list[str]]:
        return [
            ["", own.name] if own.is_flag else ["" if value is None else str(value) for value in own.values]
            for own in self.domain.options
        ]

    def words(self, x: int, job: int = 0, folder: str = "") -> list[str]:
        texts = [own[at] for own, at in zip(self._texts, self.domain.levels([x])[0].tolist(), strict=True)]
        fillings = {"job": str(job), "tmp": folder} | {self.domain.names[i]: texts[i] for i in self._placed}
        rest = [text for i, text in enumerate(texts) if text and i not in self._placed]
        fillings["flags"] = " ".join(rest)
        words: list[str] = []
        for word in self._command:
            if word == REST:
                words += rest
            elif (filled := _filled(word, fillings)) or not word:
                words.append(filled)
        return words

    def pasteable(self, x: int) -> str:
        """The run as a line for a POSIX shell."""
        words = (word.split(_FOLDER) for word in self.words(x, folder=_FOLDER))
        line = " ".join('"$tmp"'.join(part and shlex.quote(part) for part in word) or "''" for word in words)
        return f"tmp=$(mktemp -d); {line}" if self.needs_folder else line

    def show(self, x: int) -> str:
        """The settings that are not defaults, as `read` takes them."""
        changed = [self.spelt(*setting) for setting in self.domain.moved(x)]
        return shlex.join(changed) or ("(no flags)" if self.domain.is_flags else "(the defaults)")

    def spelt(self, option: int, level: int) -> str:
        text = self.text(option, level)
        is_plain = option not in self._placed and self._settings.get(text) == {(option, level)}
        return text if is_plain else f"{self.domain.names[option]}={text}"

    def read(self, arguments: str) -> dict[str, Any]:
        """From words as a run would get them, or `name=value`. The command's own words may be among them."""
        try:
            words = shlex.split(arguments)
        except ValueError as error:
            raise InputError(f"cannot read {arguments!r:.200}: {error}") from None
        levels: dict[int, int] = {}
        for word in (part for whole in words for part in self._unjoined(whole)):
            if word in self._command and word not in self._settings:
                continue
            option, level = self._setting(word)
            if levels.setdefault(option, level) != level:
                raise InputError(f"{arguments!r:.200} gives {self.domain.names[option]} two values")
        return {self.domain.names[i]: self.domain.options[i].values[level] for i, level in levels.items()}

    def _unjoined(self, word: str) -> list[str]:
        for start in (joining.partition("{")[0] for joining in self._joining):
            if word.startswith(start) and word not in self._settings:
                return word.removeprefix(start).split()
        return [word]

    def _setting(self, word: str) -> Setting:
        found = sorted(self._settings.get(word, ()))
        if len(found) > 1:
            choices = " or ".join(f"{self.domain.names[i]}={self.text(i, level)}" for i, level in found[:4])
            raise InputError(f"{word!r} could set several options: write {choices}")
        if not found:
            close = get_close_matches(word, self._settings, 1)
            advice = f"; did you mean {close[0]}?" if close else ""
            raise InputError(f"{word!r:.80} is no flag, no value of an option and no NAME=VALUE{advice}")
        return found[0]

    @cached_property
    def _settings(self) -> dict[str, set[Setting]]:
        """What each word may mean."""
        meanings = defaultdict(set)
        for i, option in enumerate(self.domain.options):
            for level in range(len(option.values)):
                for word in filter(None, self._spellings(i, level)):
                    meanings[word].add((i, level))
        return dict(meanings)

    def _spellings(self, option: int, level: int) -> Iterator[str]:
        name, text = self.domain.names[option], self.text(option, level)
        yield from (text, f"{name}={text}")
        if option in self._placed:
            own = (word for word in self._command if set(_PLACEHOLDER.findall(word)) == {name})
            yield from (_filled(word, {name: text}) for word in own)


def _filled(word: str, fillings: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: fillings.get(match[1], match[0]), word)
