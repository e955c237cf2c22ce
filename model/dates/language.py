"""A language's words and patterns, read from its data file. docs/languages.md has the format."""

import functools
import itertools
import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from importlib import resources
from typing import Any

from chronoglot.model.dates.locales import describe
from chronoglot.model.languages import fold, language_data, plain_forms

_PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")
_GROUP_NAME = re.compile(r"\(\?P<(\w+)>")
_WORD_BREAKS = re.compile(r"[\s-]")
_SPACING = str.maketrans({" ": r"\s{1,3}", "~": r"\s{0,3}", "'": r"\s?'\s?"})
_IN_WORDS = {" ": r"[\s-]{1,3}", "'": "'"}
_CAPTURING = ("years", "deictics")
_NOTHING = "(?!)"
# Every other character becomes white space: a tab if it is a digit.
_LETTERS_ALONE = bytes(
    code if chr(code).isalpha() else ord(" \t"[chr(code).isdigit()]) for code in range(256)
)
_NUMERIC = re.compile(r"[./-](?:(?<=\d.)|(?<=\d\s.))\s?\d(?:\d?\s?[./-]|(?<=/\d))")


def word_key(written: str) -> str:
    """One form for "avant-hier", "avant hier" and "avant - hier"."""
    return written if written.isalnum() else _WORD_BREAKS.sub("", written)


class Language:
    """Patterns compile on first use, so that a language costs only what a text needs of it."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data
        self.rules = functools.cache(self._compile_rules)
        self.pattern = functools.cache(self._compile_pattern)
        self.spaced: bool = data["spaced"]
        self.numeric_order: str = data["numeric_order"]
        self.from_locale: bool = data["from_locale"]
        self.verb_last: bool = data["verb_last"]
        self.buddhist_years: bool = data["buddhist_years"]
        self.solar_years: bool = data["solar_years"]
        self.capitalized, self.lower_case, self.needs_year, self.nowadays, self.either_way = (
            frozenset(map(word_key, _spellings(data["ambiguous"][name])))
            for name in ("capitalized", "lower_case", "needs_year", "nowadays", "either_way")
        )
        self.words: dict[str, dict[str, int]] = data["words"]
        self.values: dict[str, dict[str, int]] = {
            name: {word_key(word): value for word, value in words.items()}
            for name, words in self.words.items()
        }
        spelled = {name: _any_word(words) for name, words in self.words.items()}
        for name, templates in data["compounds"].items():
            for pattern, values in (_compounds(each, self.words) for each in templates):
                spelled[name] = f"{pattern}|{spelled[name]}"
                self.values[name] |= values
        self._parts = data["parts"] | {
            name: f"{self._affix('beginnings', name)}(?P<{name}>{pattern})"
            + self._affix("endings", name)
            for name, pattern in spelled.items()
        }
        # To `re`, the vowel signs of Indic scripts are not part of a word.
        self._letter = r"[\w\u064b-\u065f\u0900-\u0963\u0970-\u0dff]" if self.from_locale else r"\w"
        self._start, self._end = ("", "")
        if self.spaced:
            self._start, self._end = f"(?<!{self._letter})", f"(?!{self._letter})"

    def _affix(self, side: str, *tables: str) -> str:
        """What may be joined to a word of one of these tables."""
        each = [self._data[side].get(name, "") for name in tables]
        return f"(?:{plain_forms('|'.join(dict.fromkeys(each)))})" if any(each) else ""

    @functools.cached_property
    def trigger_kinds(self) -> dict[str, str]:
        """For each word that sets rules off, the name of those rules."""
        kinds = sorted(self._data["rules"], key="month".__eq__)  # Breton's March is its Tuesday.
        return {key: name for name in kinds for key in self.values.get(name, ())}

    @functools.cached_property
    def triggers(self) -> re.Pattern[str]:
        """The one scan that every sentence gets, after a space is put in front of it.

        A leading character class lets `re` skip to the next word without entering the pattern.
        """
        words = _any_word(w for name in self._data["rules"] for w in self.words.get(name, ()))
        before, after = (
            self._affix(side, *self._data["rules"]) for side in ("beginnings", "endings")
        )
        either = f"{before}({words}|{self._parts['digits']}){after}"
        frame = rf"\W{self._start * self.from_locale}%s{self._end}" if self.spaced else "%s"
        return re.compile((frame % either).translate(_SPACING))

    def may_trigger(self, text: str) -> bool:
        """A look at the set of its words, which is several times quicker than `triggers`."""
        if self.from_locale or not self.spaced:
            return True
        own = text.encode("latin-1", "replace").translate(_LETTERS_ALONE)
        has_word = not self._telling_words.isdisjoint(own.split())
        return has_word or (b"\t" in own and bool(_NUMERIC.search(text)))

    @functools.cached_property
    def _telling_words(self) -> frozenset[bytes]:
        """A word of each trigger: one that is a trigger by itself, or else its longest."""
        triggers = (word for name in self._data["rules"] for word in self.words.get(name, ()))
        parts = [
            each.encode("latin-1", "replace").translate(_LETTERS_ALONE).split() for each in triggers
        ]
        alone = frozenset(each[0] for each in parts if len(each) == 1)
        return alone | {max(reversed(each), key=len) for each in parts if alone.isdisjoint(each)}

    @functools.cached_property
    def lower_case_names(self) -> frozenset[str]:
        """The weekdays and months that the language does not capitalize."""
        names = self.words["weekday"].keys() | (self.words["month"] if self.from_locale else ())
        return frozenset(names if self._data["small_names"] else ())

    def _compile_rules(self, kind: str) -> list[re.Pattern[str]]:
        return [
            re.compile(self._start + f"(?:{self._expand(rule)})" + self._end)
            for rule in self._data["rules"][kind]
        ]

    def _compile_pattern(self, section: str, name: str) -> re.Pattern[str]:
        """One entry of a section. If it is a table, `lastgroup` names the key that matched."""
        entry = self._data[section].get(name, [])
        if isinstance(entry, dict):
            body = "|".join(f"(?P<{key}>{self._any(each)})" for key, each in entry.items())
        else:
            body = self._expand("|".join(entry)) if section in _CAPTURING else self._any(entry)
        frame = {
            "before": rf"{self._start}(?:%s)\s{{0,3}}\Z",
            "after": rf"\s{{0,3}}(?:%s){self._end}",
            "pieces": "%s",
            "notes": r"\W{0,3}(?:%s)",
            "links": r"\s{0,3}(?:%s)\s{0,3}",
        }.get(section, f"{self._start}(?:%s){self._end}")
        if name == "after" or (section == "deictics" and name != "periods"):
            # These are tried where another match ends.
            frame = f"(?:%s){self._end}" if name != "gap" else "%s"
        if name == "clause_break" and self.spaced:
            # A mark may touch the words beside it.
            frame = rf"(?:{self._start}|{self._end})(?:%s)(?:{self._end}|{self._start})"
        return re.compile(frame % (body or _NOTHING))

    def _any(self, templates: list[str]) -> str:
        return _GROUP_NAME.sub("(?:", self._expand("|".join(templates))) or _NOTHING

    def _expand(self, template: str) -> str:
        """Fills in placeholders. A group's name gets a digit each further time that it is used."""
        used: Counter[str] = Counter()

        def numbered(group: re.Match[str]) -> str:
            used[group[1]] += 1
            return f"(?P<{group[1]}{used[group[1]] - 1 or ''}>"

        return _GROUP_NAME.sub(numbered, plain_forms(self._fill(template))).translate(_SPACING)

    def _fill(self, template: str) -> str:
        return _PLACEHOLDER.sub(lambda placeholder: self._part(placeholder[1]), template)

    def _part(self, name: str) -> str:
        if name.startswith("any_"):
            return _GROUP_NAME.sub("(?:", self._part(name.removeprefix("any_")))
        return f"(?:{self._fill(self._parts[name])})"


def _spellings(words: str) -> list[str]:
    """Each of "a|b|c", also without its accents, as headlines and old wires have it."""
    written = [fold(word).replace("-", " ") for word in words.split("|") if word]
    bare = [re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word)) for word in written]
    # Some Hindi keyboards put a joiner after every half letter.
    joined = [word.replace("\u094d", "\u094d\u200d") for word in written if "\u094d" in word]
    return written + joined + [word for word in bare if word.isascii()]


def _valued_words(table: list[str] | dict[str, str]) -> dict[str, int]:
    rows = enumerate(table, 1) if isinstance(table, list) else table.items()
    return {word: int(value) for value, words in rows for word in _spellings(words)}


def _compounds(template: str, words: dict[str, dict[str, int]]) -> tuple[str, dict[str, int]]:
    """The numbers that a template such as "{tens} {number}" makes, as a pattern and by value."""
    pieces = [
        {word: n for word, n in words[piece].items() if n < 10 or piece == "tens"}
        if index % 2
        else {fold(piece): 0}
        for index, piece in enumerate(_PLACEHOLDER.split(template))
    ]
    rows = (zip(*row, strict=True) for row in itertools.product(*(p.items() for p in pieces)))
    values = {word_key("".join(spelled)): sum(numbers) for spelled, numbers in rows}
    return "".join(map(_any_word, pieces)), values


def _any_word(words: Iterable[str]) -> str:
    """A prefix tree as a pattern, which takes the longest word and tries each letter once."""
    ordered = sorted(set(words))
    if len(ordered) == 1:
        return "".join(map(_escape, ordered[0]))
    branches = [
        _escape(first) + _any_word(word[1:] for word in group)
        for first, group in itertools.groupby(filter(None, ordered), key=lambda word: word[0])
    ]
    return f"(?:{'|'.join(branches)}){'' if ordered[0] else '?'}" if ordered else _NOTHING


def _escape(character: str) -> str:
    return _IN_WORDS.get(character) or re.escape(character)


def base_code(language: str) -> str:
    """ "pt" for "pt-BR"."""
    return language.lower().replace("_", "-").partition("-")[0]


@functools.lru_cache(maxsize=512)
def load_language(language: str) -> Language:
    code = base_code(language)
    if code != language:
        return load_language(code)
    return language_from(code, language_data(code).get("dates", {}))


def language_from(code: str, own: dict[str, Any]) -> Language:
    """Later layers replace the entries of earlier ones, but add to their words."""
    layers = [_shared("common"), own]
    if own.get("from_locale", True):
        layers[1:1] = [_shared("general"), describe(code, guesses_stems=not own)]
    data: dict[str, Any] = {}
    words: dict[str, dict[str, int]] = defaultdict(dict)
    for layer in layers:
        for key, value in layer.items():
            data[key] = data.get(key, {}) | value if isinstance(value, dict) else value
        for name, table in layer.get("words", {}).items():
            words[name] |= _valued_words(table)
    words["number"] |= words["tens"]
    for name in ("year", "month"):
        # Locale data counts some words from today that count from the last day mentioned.
        for word in words[f"{name}_after"]:
            words[f"{name}_offset"].pop(word, None)
    unused = set(_spellings(data["ambiguous"]["unused"]))
    data["words"] = {
        name: {word: value for word, value in table.items() if word not in unused}
        for name, table in words.items()
    }
    return Language(data)


@functools.cache
def _shared(name: str) -> dict[str, Any]:
    return tomllib.loads((resources.files(__package__) / f"data/{name}.toml").read_text("utf-8"))


@functools.lru_cache(maxsize=512)
def month_names(language: str) -> frozenset[str]:
    """Lower-case month names and abbreviations, without their full stops."""
    return frozenset(load_language(language).words["month"])
