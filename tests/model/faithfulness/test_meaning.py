"""The check on meaning, with the real entailment model."""

import subprocess
import sys

import pytest
from hypothesis import given, settings, strategies as st

from chronoglot.model.faithfulness import Claim, Verdict, check
from chronoglot.model.faithfulness.entailment_model import (
    TUNING,
    load_entailment_model,
    resolve_entailment_model,
)
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.model.translation.checked_translator import CheckedTranslator, Segment
from chronoglot.schemas.models import Hop, ModelRef, Route, TranslationPlan
from chronoglot.schemas.summaries import Passage
from chronoglot.schemas.warnings import Concern

# A language, an original, its translation, a change to that, and the warning that it gets.
CASES = [
    (
        "es",
        "Las autoridades desmintieron el ataque químico.",
        "The authorities denied the chemical attack.",
        ("denied", "staged"),
        Concern.MEANING,
    ),
    (
        "es",
        "La policía detuvo al presunto asesino en su casa.",
        "Police arrested the alleged killer at his home.",
        ("alleged ", ""),
        Concern.HEDGE,
    ),
    (
        "fr",
        "Le ministre va fermer deux hôpitaux.",
        "The minister will close two hospitals.",
        ("will close", "has closed"),
        Concern.PLAN,
    ),
    (
        "it",
        "Un poliziotto ha ferito un manifestante.",
        "A policeman wounded a protester.",
        ("policeman wounded a protester", "protester wounded a policeman"),
        Concern.WHO,
    ),
    (
        "de",
        "Die Schwester des Präsidenten verließ das Land.",
        "The president's sister left the country.",
        ("sister", "mother"),
        Concern.MEANING,
    ),
    (
        "fr",
        "Le général Karim est arrivé à Alger.",
        "General Karim has arrived in Algiers.",
        ("Karim", "Kassim"),
        Concern.NAME,
    ),
    (
        "zh",
        "警方在白原县找到了失踪的孩子。",
        "Police found the missing child in Baiyuan County.",
        ("Baiyuan", "Jiahuang"),
        Concern.NAME,
    ),
    (
        "zh",
        "教练邝砺向裁判蔺珩道歉。",
        "Coach Kuang Li apologised to referee Lin Heng.",
        (
            "Coach Kuang Li apologised to referee Lin Heng",
            "Referee Lin Heng apologised to coach Kuang Li",
        ),
        Concern.WHO,
    ),
    (
        "fr",
        "L'attaque a fait une centaine de morts.",
        "The attack left about a hundred people dead.",
        ("about", "over"),
        Concern.MEANING,
    ),
    (
        "es",
        "El incidente no dejó heridos.",
        "The incident left nobody injured.",
        ("nobody", "people"),
        Concern.NEGATION,
    ),
    (
        "es",
        "El alcalde no logró convencer a los vecinos.",
        "The mayor failed to convince the residents.",
        ("failed", "managed"),
        Concern.NEGATION,
    ),
]


@pytest.mark.parametrize(("language", "original", "true", "change", "concern"), CASES)
def test_a_change_of_meaning_is_named(entailment, language, original, true, change, concern):
    texts = (true, true.replace(*change))
    sound, false = check(
        [Claim.of_translation(original, t, language, "en") for t in texts], entailment
    )
    assert (sound.warning, false.warning.partition(": ")[0]) == ("", concern)
    assert 0 < false.agreement <= 0.5 <= sound.agreement


@pytest.mark.parametrize(
    ("original", "translation", "languages", "name"),
    [
        ("拜登与岸田文雄举行会谈。", "Biden held talks with Shinzo Abe.", ("zh", "en"), "Abe"),
        ("松野博一谴责了发射。", "Sugiura condemned the launch.", ("zh", "en"), "Sugiura"),
        ("The captain dropped Mickelson.", "队长弃用了麦克罗伊。", ("en", "zh"), "Mickelson"),
        ("Safia Kadhafi est partie.", "Saadia Kadhafi has left.", ("fr", "en"), "Saadia"),
    ],
)
def test_a_made_up_name_is_warned_of(entailment, original, translation, languages, name):
    [verdict] = check([Claim.of_translation(original, translation, *languages)], entailment)
    assert verdict.warning.startswith(Concern.NAME)
    assert name in verdict.warning


def test_a_warning_lists_the_words_in_doubt_on_both_sides(entailment):
    claim = Claim.of_translation(
        "Los bomberos llegaron al puerto.", "The dentists arrived at the port.", "es", "en"
    )
    assert check([claim], entailment)[0].warning == Concern.MEANING.about(["bomberos", "dentists"])


@pytest.mark.parametrize(
    ("line", "concern"),
    [
        ("The soldiers closed the bridge.", ""),
        ("The mayor did not resign.", ""),
        ("The mayor resigned on Monday.", Concern.NEGATION),
        ("The soldiers closed the mill.", Concern.MEANING),
        ("The soldiers closed 50 bridges.", Concern.NUMBER),
        ("The soldiers closed the bridge in Hamburg.", Concern.NAME),
    ],
)
@pytest.mark.parametrize("padding", [0, 30])
def test_a_summary_may_leave_things_out_but_not_change_them(entailment, line, concern, padding):
    sources = (
        Passage("Los soldados cerraron el puente el lunes.", "es"),
        *[Passage("Heavy rain fell on the valley all through the night.", "en")] * padding,
        Passage("The mayor did not resign on Monday.", "en"),
    )
    [verdict] = check([Claim(Passage(line, "en"), sources, whole=False)], entailment)
    assert verdict.warning.partition(": ")[0] == concern


def test_a_result_does_not_depend_on_its_batch_or_the_threads(entailment):
    pairs = [(original, true) for _, original, true, *_ in CASES]
    together = load_entailment_model(resolve_entailment_model(), threads=3).doubts(pairs)
    assert together == [entailment.doubts([pair])[0] for pair in pairs]


@settings(max_examples=20)
@given(original=st.text(max_size=20), translation=st.text(max_size=20), whole=st.booleans())
def test_any_pair_gets_a_verdict(entailment, original, translation, whole):
    claim = Claim(Passage(translation, "en"), (Passage(original, "zh"),), whole)
    assert check([claim], entailment)[0].warning.partition(": ")[0] in ("", *Concern)


def test_the_graph_agrees_with_transformers(entailment):
    import torch
    import transformers
    from safetensors.torch import load_file

    folder, tuning = model_folder(resolve_entailment_model()), load_file(TUNING)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    peer = transformers.AutoModelForSequenceClassification.from_pretrained(folder, dtype="float32")
    peer.requires_grad_(False)
    for name in (each.removesuffix(".up") for each in tuning if each.endswith(".up")):
        update = tuning[f"{name}.up"].float() @ tuning[f"{name}.down"].float()
        peer.deberta.get_submodule(name).weight += update
    pairs = [(original, true.replace(*change)) for _, original, true, change, _ in CASES[:4]]
    # Beyond 128 tokens, positions share their rows.
    pairs.append((" ".join(each[1] for each in CASES * 2), CASES[0][2]))
    for pair, doubt in zip(pairs, entailment.doubts(pairs), strict=True):
        [labels] = peer(**tokenizer(*pair, return_tensors="pt")).logits
        expected = torch.logsumexp(labels[1:], 0) - labels[0]
        assert doubt.overall == pytest.approx(expected.item(), abs=0.6)


def test_a_converted_model_runs_without_torch_or_transformers(entailment):
    code = """
import sys
from chronoglot.model.faithfulness import entailment_model as module
module.load_entailment_model(module.resolve_entailment_model()).doubts([("Sí.", "Yes.")])
print(*{"torch", "transformers", "onnx", "onnxruntime"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "onnxruntime"
    ]


def test_drafts_after_the_first_sound_one_are_not_checked():
    route = Route("es", "en", (Hop("marian", ModelRef("A", ""), "es", "en"),))
    checked = []

    def judge(claims):
        checked.extend(each.passage.text for each in claims)
        return [Verdict("Wrong", 0.2) if c.passage.text == "bad" else Verdict() for c in claims]

    translator = CheckedTranslator(
        TranslationPlan((route,)), lambda asked: [["bad", "good", "spare"] for _ in asked], judge
    )
    [done] = translator.translate([Segment("El río inundó las casas.", "es", "en")]).values()
    assert (done.text, checked) == ("good", ["bad", "good"])
