"""Running the programs of an Apertium mode over sentences, which null bytes keep apart."""

import contextlib
import os
import re
import shlex
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from chronoglot.schemas.errors import ChronoglotError

Stage = list[str]

# A mode's parameters: -n generates words without marks, and the tagger needs no option.
_PARAMETERS = {"$1": "-n", "$2": ""}
_TIMEOUT_SECONDS = 600

_SYNTAX = re.compile(r"[\\\[\]^$/<>@{}]")
_VERBATIM = re.compile(r"[#@*~^]|://")
_OUTPUT_SYNTAX = re.compile(r"\\(.)|\[(\d*)\]|[#@*~]")
_FULL_STOP = re.compile(r"[.!?]\W*$")
_LOOSE_PUNCTUATION = re.compile(r" +([.,])(?![\w.])")


class StageError(ChronoglotError):
    """A program failed, or returned another number of sentences than it was given."""


def read_stages(mode: Path) -> list[Stage]:
    lexer = shlex.shlex(mode.read_text("utf-8"), posix=True, punctuation_chars="|")
    lexer.whitespace_split = True
    words = filter(None, (_PARAMETERS.get(word, word) for word in lexer))
    commands = (list(group) for is_pipe, group in groupby(words, "|".__eq__) if not is_pipe)
    return [[program, "-z", *options] for program, *options in commands]


def run_stages(stages: Sequence[Stage], texts: Sequence[str]) -> list[str]:
    """Translate texts that hold no control characters."""
    units = [_to_stream(text).encode() for text in texts]
    with contextlib.ExitStack() as running:
        try:
            # All start at once, since loading its dictionary is most of a program's time.
            filters = []
            for stage in stages:
                is_restarted = _is_hmm_tagger(stage) or _is_constraint_grammar(stage)
                filters.append(None if is_restarted else _start(stage, running))
            for stage, process in zip(stages, filters, strict=True):
                if process:
                    units = _filter(stage, process, units)
                elif _is_hmm_tagger(stage):
                    units = list(_tag(stage, units))
                else:
                    units = [_filter_alone(stage, unit) for unit in units]
        except (OSError, subprocess.TimeoutExpired) as error:
            raise ChronoglotError(f"Cannot run Apertium's {stage[0]}: {error}") from error
    outputs = (unit.decode(errors="replace") for unit in units)
    return [_from_stream(output, text) for output, text in zip(outputs, texts, strict=True)]


def _to_stream(text: str) -> str:
    # Addresses and hashtags travel as their position in brackets, which Apertium passes through.
    # Any # @ * or ~ that comes back is then one of its own marks. Words with ^ go the same
    # way, because lrx-proc overlooks the escape and reads on into the next sentence.
    body = " ".join(
        f"[{position}]" if _VERBATIM.search(word) else _SYNTAX.sub(r"\\\g<0>", word)
        for position, word in enumerate(text.split(" "))
    )
    return body + ("[]" if _FULL_STOP.search(text) else " .[]")


def _from_stream(output: str, original: str) -> str:
    words = original.split(" ")
    if not _FULL_STOP.search(original):
        output = output.removesuffix(".[]")
    return _OUTPUT_SYNTAX.sub(
        lambda found: words[int(found[2])] if found[2] else found[1] or "",
        _LOOSE_PUNCTUATION.sub(r"\1", output),
    ).strip()


def _environment() -> dict[str, str]:
    return {**os.environ, "LC_ALL": "C.UTF-8"}


def _start(stage: Stage, running: contextlib.ExitStack) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    process = subprocess.Popen(stage, stdin=pipe, stdout=pipe, stderr=pipe, env=_environment())
    running.enter_context(process)
    running.callback(process.kill)
    return process


def _filter(stage: Stage, process: subprocess.Popen[bytes], units: list[bytes]) -> list[bytes]:
    written, errors = process.communicate(b"\0".join([*units, b""]), _TIMEOUT_SECONDS)
    outputs = written.rstrip(b"\0\n").split(b"\0")
    if process.returncode or len(outputs) != len(units) or not all(outputs):
        complaint = errors.decode(errors="replace").strip().partition("\n")[0]
        count = f"{sum(map(bool, outputs))} of {len(units)} sentences came back"
        raise StageError(f"{stage[0]}: {complaint or count}")
    return outputs


def _is_constraint_grammar(stage: Stage) -> bool:
    return Path(stage[0]).name == "cg-proc"


def _filter_alone(stage: Stage, unit: bytes) -> bytes:
    """cg-proc lets a sentence change which readings the next few keep, in spite of null bytes."""
    with contextlib.ExitStack() as running:
        return _filter(stage, _start(stage, running), [unit])[0]


def _is_hmm_tagger(stage: Stage) -> bool:
    return Path(stage[0]).name == "apertium-tagger" and set(stage[1:-1]) == {"-z", "-g"}


def _tag(stage: Stage, units: list[bytes]) -> Iterator[bytes]:
    """Tag each sentence as if it were the only one.

    A word with a mix of readings that the tagger was not trained on changes the tagger's model
    until it exits, and spoils later sentences. With -d it reports such a word, and is restarted.
    """
    remaining = units[::-1]
    while remaining:
        with (
            tempfile.TemporaryFile("a+b", buffering=0) as reports,
            subprocess.Popen(
                [stage[0], "-d", *stage[1:]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=reports,
                bufsize=0,
                env=_environment(),
            ) as tagger,
        ):
            watchdog = threading.Timer(_TIMEOUT_SECONDS, tagger.kill)
            watchdog.start()
            try:
                while remaining:
                    yield _exchange(tagger, remaining.pop())
                    reports.seek(0)
                    if b"new ambiguity class" in reports.read():
                        break
                    reports.truncate(0)
            finally:
                watchdog.cancel()
                tagger.kill()


def _exchange(tagger: subprocess.Popen[bytes], unit: bytes) -> bytes:
    assert tagger.stdin
    assert tagger.stdout
    output = b""
    try:
        tagger.stdin.write(unit + b"\0")
    except BrokenPipeError:
        raise StageError("apertium-tagger stopped") from None
    while not output.endswith(b"\0"):
        if not (part := tagger.stdout.read(1 << 16)):
            raise StageError("apertium-tagger stopped")
        output += part
    return output.rstrip(b"\0")
