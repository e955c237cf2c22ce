"""Chronoglot's transforms in a Beam pipeline of your own.

    chronoglot sample sample
    python examples/own_pipeline.py sample/articles.jsonl out --translator apertium

It leaves out short articles, writes an English and a Spanish timeline, and keeps the tagged
sentences as Parquet for other jobs. Further options go to Beam.
"""

import argparse
import os

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

from chronoglot.pipelines import BuildTimelines, choose_models
from chronoglot.schemas import Article, Document, TimelineRequest
from chronoglot.transforms import CleanArticles, ReadArticles, TagDates, WriteRecords, WriteTimeline

LANGUAGES = ["de", "en", "es", "fr", "it"]
TARGETS = ["en", "es"]


def is_substantial(article: Article) -> bool:
    return len(article.text.split()) >= 30


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("articles")
    parser.add_argument("output")
    parser.add_argument("--translator", default="auto")
    args, beam_flags = parser.parse_known_args()

    # Chosen here, once, so that every worker runs the same models.
    models = choose_models(LANGUAGES, TARGETS, translator=args.translator)
    requests = [TimelineRequest(target=target, dates=8, sentences=1) for target in TARGETS]
    # With no Prism to find, the DirectRunner runs in this process and downloads nothing.
    options = PipelineOptions([f"--prism_location={os.devnull}/prism", *beam_flags])

    with beam.Pipeline(options=options) as pipeline:
        documents = (
            pipeline
            | ReadArticles(args.articles)
            | beam.Filter(is_substantial)
            | CleanArticles()
            | TagDates()
        )
        _ = documents | WriteRecords(f"{args.output}/documents", Document)
        _ = (
            documents
            | BuildTimelines(requests, models)
            | beam.Values()
            | WriteTimeline(args.output)
        )


if __name__ == "__main__":
    main()
