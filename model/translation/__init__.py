"""Sentence translation, by neural models or Apertium, behind a guard."""

from chronoglot.model.translation.planning import plan_translation, stray_languages
from chronoglot.model.translation.translator import Translator, load_translator, prepare_translation

__all__ = [
    "Translator",
    "load_translator",
    "plan_translation",
    "prepare_translation",
    "stray_languages",
]
