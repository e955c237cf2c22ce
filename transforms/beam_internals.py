"""The places where Beam has no public way. The pin on apache-beam is for their sake."""

import functools
import os
from typing import Any

from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import worker_handlers


def connect_to_emulator() -> None:
    """The client that stages a Dataflow job asks for credentials, even with --no_auth."""
    if os.environ.get("STORAGE_EMULATOR_HOST"):
        os.environ.setdefault("NO_GCE_CHECK", "true")
        from apache_beam.io.gcp import gcsio

        anonymous = functools.partial(gcsio.create_storage_client, use_credentials=False)
        gcsio.create_storage_client = anonymous


def stop_timed_flushes() -> None:
    """The local runner's timer empties a buffer that is being written, and so drops records."""
    worker_handlers.DATA_BUFFER_TIME_LIMIT_MS = 0


def share_job_server(runner: Any, servers: dict[type, object]) -> None:
    """Beam would start a JVM for each pipeline, and keep them all until the process ends."""
    if not hasattr(runner, "default_job_server"):
        return
    from apache_beam.runners.portability.job_server import StopOnExitJobServer

    def shared(options: PipelineOptions) -> object:
        server = type(runner).default_job_server(runner, options)
        is_jvm = isinstance(server, StopOnExitJobServer)
        return servers.setdefault(type(runner), server) if is_jvm else server

    runner.default_job_server = shared
