"""A shard of documents as a table of sentences, with no Python object made for each."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chronoglot.schemas.arrow import record_schema
from chronoglot.schemas.articles import AnnotatedSentence
from chronoglot.schemas.parquet import read_table


def sentence_rows(path: str) -> pa.Table:
    documents = read_table(path)
    listed = documents["sentences"].combine_chunks()
    sentences, owners = listed.flatten(), pc.list_parent_indices(listed)
    own = documents.select(["id", "language", "published", "topic", "extra"]).take(owners)
    columns = {
        "article_id": own["id"],
        "index": np.arange(len(owners)) - listed.offsets.to_numpy()[owners.to_numpy()],
        **{name: own[name] for name in ("language", "published", "topic", "extra")},
        **{name: sentences.field(name) for name in ("text", "flaw")},
        "dates": _distinct_days(sentences.field("mentions")),
    }
    return pa.table(columns, record_schema(AnnotatedSentence))


def _distinct_days(mentions: pa.Array) -> pa.Array:
    days = mentions.flatten().field("day")
    owners = pc.list_parent_indices(mentions).to_numpy()
    pairs = np.stack([owners, days.cast(pa.int32()).to_numpy()])
    first = np.sort(np.unique(pairs, axis=1, return_index=True)[1])
    offsets = np.searchsorted(owners[first], np.arange(len(mentions) + 1))
    return pa.ListArray.from_arrays(offsets.astype(np.int32), days.take(first))
