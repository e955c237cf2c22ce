"""Apertium: which installed modes work, the shortest way through them, and running one."""

import functools
import os
import re
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from chronoglot.model.runtime.cache import fingerprint, recall, remember
from chronoglot.model.runtime.device import cpu_threads
from chronoglot.model.translation.apertium_stream import Stage, StageError, read_stages, run_stages
from chronoglot.model.translation.languages import short_code
from chronoglot.schemas.errors import ChronoglotError
from chronoglot.schemas.models import Hop, ModelRef

_PLAIN_MODE = re.compile(r"([a-z]{2,3})-([a-z]{2,3})")
_PROBE = "2048"
# Starting a mode costs as much as translating about a hundred sentences.
_SHARE_SIZES = (200, 2000)


@dataclass(frozen=True)
class Mode:
    """One installed direction, such as spa-eng: a shell pipeline in a file."""

    file: Path
    source: str
    target: str

    @functools.cached_property
    def stages(self) -> list[Stage]:
        return read_stages(self.file)

    @functools.cached_property
    def hop(self) -> Hop:
        words = {word for stage in self.stages for word in stage[1:]}
        data = [path for path in map(Path, words) if path.is_absolute() and path.is_file()]
        model = ModelRef(self.file.stem, fingerprint([self.file, *data]))
        return Hop("apertium", model, self.source, self.target)

    @functools.cached_property
    def fault(self) -> str:
        """Why the mode does not work, or "". A broken mode may print nothing and exit with 0."""
        for program, *_ in self.stages:
            if not shutil.which(program):
                package = " (install the package cg3)" * program.startswith(("cg-", "vislcg"))
                return f"Apertium's {self.file.stem} needs the program {program}{package}"
        if not recall("apertium", self.hop.model.revision):
            try:
                if _PROBE not in run_stages(self.stages, [_PROBE])[0]:
                    return f"Apertium's {self.file.stem} prints nothing"
            except StageError as error:
                return f"Apertium's {self.file.stem} is broken ({error})"
            remember("apertium", self.hop.model.revision, True)
        return ""


def installed_modes() -> list[Mode]:
    """Without the variants for dialects and trades, such as spa-eng_US."""
    program = shutil.which("apertium")
    if program is None:
        return []
    data = (
        os.environ.get("APERTIUM_DATADIR") or Path(program).resolve().parents[1] / "share/apertium"
    )
    return [
        Mode(file, short_code(pair[1]), short_code(pair[2]))
        for file in sorted(Path(data, "modes").glob("*.mode"))
        if (pair := _PLAIN_MODE.fullmatch(file.stem))
    ]


def paths(modes: Sequence[Mode], source: str, target: str) -> list[tuple[Mode, ...]]:
    """Direct modes, then pairs of modes. A third step would leave too little of the meaning."""
    starts = [mode for mode in modes if mode.source == source]
    ends = [mode for mode in modes if mode.target == target]
    pivoted = [(first, last) for first in starts for last in ends if first.target == last.source]
    # Spanish is the hub of Apertium's best-kept pairs.
    pivoted.sort(key=lambda path: path[0].target != "es")
    return [*((mode,) for mode in starts if mode.target == target), *pivoted]


class ApertiumEngine:
    def __init__(self, hop: Hop, device: str, threads: int) -> None:
        name = hop.model.name
        mode = next((mode for mode in installed_modes() if mode.file.stem == name), None)
        if mode is None:
            raise ChronoglotError(f"Apertium's {name} is not installed. Every worker needs it.")
        if mode.fault:
            raise ChronoglotError(f"{mode.fault}.")
        if mode.hop.model != hop.model:
            raise ChronoglotError(f"Apertium's {name} differs from the version seen at launch.")
        self._mode = mode
        self._threads = cpu_threads(threads)

    def translate(self, jobs: Sequence[tuple[str, Hop]]) -> list[list[str]]:
        texts = [text for text, _ in jobs]
        smallest, largest = _SHARE_SIZES
        size = min(max(-(-len(texts) // self._threads), smallest), largest)
        shares = [texts[start : start + size] for start in range(0, len(texts), size)]
        with ThreadPoolExecutor(self._threads) as pool:
            return [[text] for share in pool.map(self._translate_share, shares) for text in share]

    def _translate_share(self, texts: Sequence[str]) -> list[str]:
        try:
            return run_stages(self._mode.stages, texts)
        except StageError:
            self._check_health()
        # The mode works, so one of these sentences crashes it, and only that one is given up.
        half = len(texts) // 2
        if not half:
            return [""]
        return self._translate_share(texts[:half]) + self._translate_share(texts[half:])

    def _check_health(self) -> None:
        try:
            run_stages(self._mode.stages, [_PROBE])
        except StageError as error:
            name = self._mode.file.stem
            raise ChronoglotError(f"Apertium's {name} is broken ({error}).") from error
