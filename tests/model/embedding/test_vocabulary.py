"""A tokenizer of only the pieces that the texts have gives the whole one's tokens."""

import random

from support.faults import sample_articles
from tokenizers import Tokenizer

from chronoglot.model.embedding.embedder import _converted, resolve_embedder
from chronoglot.model.embedding.vocabulary import Vocabulary
from chronoglot.model.runtime.model_files import model_folder

ODD = [*"ab \u00a0\n\t<>/s▁µ㎏ﬁ😀\u200b\u0301漢𐀀éжع", "<mask>", "</s>", "ing"]


def test_the_tokens_are_the_whole_tokenizers_in_any_batch():
    model, dice = resolve_embedder(), random.Random(0)
    whole = Tokenizer.from_file(str(model_folder(model) / "tokenizer.json"))
    whole.no_truncation(), whole.no_padding()
    texts = [each["text"][:300] for each in sample_articles()]
    texts += ["".join(dice.choices(ODD, k=dice.randint(0, 25))) for _ in range(300)]
    vocabulary = Vocabulary(_converted(model))
    wanted = [(each.ids, each.offsets) for each in map(whole.encode, texts)]
    assert vocabulary.tokenize(texts, 512) == wanted
    assert [vocabulary.tokenize([text], 512)[0] for text in texts[::9]] == wanted[::9]
