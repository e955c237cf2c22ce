"""What is patched in Beam is still there to patch. The Flink and bucket tests rely on both."""

import inspect

from apache_beam.io.gcp import gcsio
from apache_beam.runners.portability.job_server import JobServer, StopOnExitJobServer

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
    monkeypatch.setattr("chronoglot.transforms.beam_internals.use_storage_emulator", lambda: True)
    connect_to_emulator()
    parameters = inspect.signature(gcsio.create_storage_client).parameters
    assert parameters["use_credentials"].default is False
