"""What is patched in Beam is still there to patch."""

import inspect
import os
import subprocess
import sys
import time

import apache_beam as beam
from apache_beam.io.gcp import gcsio
from apache_beam.runners.portability.job_server import JobServer, StopOnExitJobServer
from apache_beam.runners.worker.data_plane import _GrpcDataChannel
from apache_beam.testing.util import assert_that, equal_to

from chronoglot.pipelines.runtime.runners import Runner
from chronoglot.transforms.base import Stage
from chronoglot.transforms.beam_internals import connect_to_emulator, share_job_server


def test_pipelines_of_one_job_share_a_job_server():
    class Cluster:
        def default_job_server(self, options):
            return StopOnExitJobServer(JobServer())

    servers, runners = {}, [Cluster(), Cluster()]
    for runner in runners:
        share_job_server(runner, servers)
    assert runners[0].default_job_server(None) is runners[1].default_job_server(None)


def test_beams_client_gets_no_credentials_for_an_emulator(monkeypatch):
    monkeypatch.setattr(gcsio, "create_storage_client", gcsio.create_storage_client)
    monkeypatch.setenv("STORAGE_EMULATOR_HOST", "http://127.0.0.1:9")
    connect_to_emulator()
    parameters = inspect.signature(gcsio.create_storage_client).parameters
    assert parameters["use_credentials"].default is False


def test_input_that_is_slow_to_reach_a_local_worker_arrives_whole(monkeypatch):
    """Hundreds of megabytes take over a second to copy, which is when Beam's timer would flush."""
    open_stream = _GrpcDataChannel.output_stream

    def slow_stream(channel, bundle, step):
        stream = open_stream(channel, bundle, step)
        if "Flatten/Read" in step and not slowed:
            slowed.append(step)
            send = stream._flush_callback
            stream._flush_callback = lambda data: (send(data), time.sleep(0.6))
            return SlowWriter(stream)
        return stream

    class SlowWriter:
        def __init__(self, stream):
            self.stream, self.close = stream, stream.close

        def write(self, data):
            time.sleep(1.3 if self.stream.size() else 0)
            self.stream.write(data)

    class Numbers(Stage):
        def expand(self, begin):
            halves = [begin | f"From {n}" >> beam.Create(range(n, 20, 2)) for n in (0, 1)]
            return halves | beam.Flatten() | beam.Reshuffle()

    def build(pipeline):
        assert_that(pipeline | Numbers(), equal_to(range(20)))

    slowed = []
    monkeypatch.setattr(_GrpcDataChannel, "output_stream", slow_stream)
    Runner(["--direct_num_workers=2", "--direct_running_mode=multi_threading"]).run("slow", build)
    assert slowed


IMPORTING = """
import copyreg
from apache_beam.io.gcp import gcsio
from apache_beam.runners.portability.fn_api_runner import worker_handlers

def state():
    ours = [kind for kind in copyreg.dispatch_table if "chronoglot" in kind.__module__]
    return worker_handlers.DATA_BUFFER_TIME_LIMIT_MS, gcsio.create_storage_client, ours

before = state()
from chronoglot.transforms import *
from chronoglot.pipelines import *
assert state() == before and before[0]

import apache_beam as beam
beam.Pipeline("FnApiRunner") | beam.Create([]) | TagDates()
assert state() == (0, *before[1:])
"""


def test_an_import_changes_nothing_and_a_users_pipeline_gets_the_fix_for_dropped_records():
    environment = os.environ | {"STORAGE_EMULATOR_HOST": "http://127.0.0.1:9"}
    subprocess.run([sys.executable, "-c", IMPORTING], env=environment, check=True)
