"""chronoglot compact"""

import argparse

from chronoglot.pipelines.cli.job_flags import whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("store", metavar="STORE", help="a folder or gs:// path given as --store")
    parser.add_argument(
        "--keep-days", type=whole, metavar="N", help="also drop what no run has used for N days"
    )


def run(args: argparse.Namespace) -> None:
    from chronoglot.pipelines.runtime.store import compact_store

    done = compact_store(args.store, args.keep_days)
    print(
        f"{done.shards_before:,} shards became {done.shards_after:,}: "
        f"{done.rows_kept:,} rows kept, {done.rows_dropped:,} dropped."
    )
