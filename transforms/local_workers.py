"""The local runner, with worker processes that are watched.

Beam lets them write to the user's stderr, and waits for ever on one that dies at the wrong moment.
Like `beam_internals`, this uses what Beam does not make public.
"""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability import python_urns
from apache_beam.portability.api import beam_provision_api_pb2
from apache_beam.runners.portability.fn_api_runner import fn_runner, worker_handlers
from apache_beam.runners.portability.portable_runner import JobServiceHandle
from google.protobuf import json_format, text_format

from chronoglot.schemas.errors import ChronoglotError
from chronoglot.transforms import worker_log

_ENVIRONMENT = "chronoglot:env:watched_process:v1"
_POLL_SECONDS = 0.05
# A program that a worker started may hold its stderr open.
_LAST_WORDS_SECONDS = 5


class LocalRunner(fn_runner.FnApiRunner):
    """What DirectRunner falls back on. Its worker processes get `options` only in this way."""

    def __init__(self, options: PipelineOptions) -> None:
        encoded = JobServiceHandle.encode_pipeline_options(options.get_all_options())
        provision = beam_provision_api_pb2.ProvisionInfo(pipeline_options=encoded)
        super().__init__(provision_info=fn_runner.ExtendedProvisionInfo(provision))

    def run_via_runner_api(self, pipeline_proto: Any, options: PipelineOptions) -> Any:
        crew = _Crew()
        key = str(id(crew)).encode()
        for environment in pipeline_proto.components.environments.values():
            if environment.urn == python_urns.SUBPROCESS_SDK:
                environment.urn, environment.payload = _ENVIRONMENT, key
        _crews[key] = crew
        try:
            return super().run_via_runner_api(pipeline_proto, options)
        except Exception as error:
            if crew.lost_status is None:
                raise
            raise ChronoglotError(_likely_cause(crew.lost_status)) from error
        finally:
            del _crews[key]


class _GoneError(RuntimeError):
    pass


class _Crew:
    """The worker processes of one pipeline."""

    def __init__(self) -> None:
        self.processes: list[subprocess.Popen[str]] = []
        self.cut_off: list[subprocess.Popen[str]] = []
        self.lost_status: int | None = None
        self._is_stopped, self._stopping = False, threading.Lock()
        self._callers_error = sys.exception()

    @property
    def is_failing(self) -> bool:
        """Beam closes its workers in a `finally`, and does not say why."""
        return sys.exception() is not self._callers_error

    def stop(self) -> None:
        """Kill them all, and note the status of one that had already ended."""
        with self._stopping:
            if not self._is_stopped:
                self._is_stopped = True
                # A connection breaks a moment before the status is known.
                for process in self.cut_off[:1]:
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(_LAST_WORDS_SECONDS)
                ended = (each.returncode for each in self.processes if each.returncode is not None)
                self.lost_status = next(ended, None)
            for process in self.processes:
                process.kill()


# Beam makes the workers itself, and hands them only their environment's bytes.
_crews: dict[bytes, _Crew] = {}


class _Worker(worker_handlers.GrpcWorkerHandler):
    def __init__(self, key: bytes, state: Any, provision_info: Any, server: Any) -> None:
        super().__init__(state, provision_info, server)
        self._crew = _crews[key]
        self._closing, self._closed = threading.Event(), threading.Event()
        for channel, method in ((self.control_conn, "set_input"), (self.data_conn, "set_inputs")):
            setattr(channel, method, self._until_cut_off(getattr(channel, method)))

    def start_worker(self) -> None:
        options = self.provision_info.provision_info.pipeline_options
        control = self.control_api_service_descriptor()
        self._process = subprocess.Popen(
            [sys.executable, "-m", worker_log.__name__],
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="backslashreplace",
            env=os.environ
            | {
                "CONTROL_API_SERVICE_DESCRIPTOR": text_format.MessageToString(control),
                "PIPELINE_OPTIONS": json_format.MessageToJson(options),
                "WORKER_ID": self.worker_id,
            },
        )
        self._crew.processes.append(self._process)
        self._relay = threading.Thread(target=self._relay_log, daemon=True)
        self._watch = threading.Thread(target=self._outlive_process, daemon=True)
        self._relay.start()
        self._watch.start()

    def close(self) -> None:
        if self._crew.is_failing:
            self._crew.stop()
        self._closing.set()
        # One that has not called in yet would never be told to go.
        if self.control_conn._input is None:
            self._process.kill()
        try:
            self.control_conn.close()
            with contextlib.suppress(_GoneError):
                self.data_conn.close()
            self._process.wait()
        finally:
            self._process.kill()
            self._closed.set()
            self._watch.join()
            self._relay.join(_LAST_WORDS_SECONDS)

    def _until_cut_off(self, read: Callable[[Iterator[Any]], None]) -> Callable[..., None]:
        """Each of Beam's reading threads would end in a traceback."""

        def messages(stream: Iterator[Any]) -> Iterator[Any]:
            try:
                yield from stream
            except Exception:  # gRPC's one error, for any break.
                self._crew.cut_off.append(self._process)

        return lambda stream: read(messages(stream))

    def _relay_log(self) -> None:
        assert self._process.stderr
        with self._process.stderr as lines:
            worker_log.relay_records(lines)

    def _outlive_process(self) -> None:
        """Once the process is gone, fail whatever waits for it, and take what is sent to it."""
        self._process.wait()
        if not self._closing.is_set():
            self._crew.stop()
        gone, unsent = _GoneError("The worker has ended."), self.data_conn._to_send
        self.data_conn._exception = gone
        while not self._closed.wait(_POLL_SECONDS):
            for answer in list(self.control_conn._futures_by_id.values()):
                answer.abort(gone)
            with contextlib.suppress(queue.Empty):
                while True:
                    unsent.get_nowait()
        # The thread that was sending may still wait for the end of the data, which was taken here.
        with contextlib.suppress(queue.Full):
            unsent.put(self.data_conn._WRITES_FINISHED, 0, block=False)


worker_handlers.WorkerHandler.register_environment(_ENVIRONMENT, bytes)(_Worker)


def _likely_cause(status: int) -> str:
    if status == -getattr(signal, "SIGKILL", 9):
        return (
            "A worker process was killed, most likely because the machine ran out of memory. "
            "Free some, or run fewer workers with --direct_num_workers=1."
        )
    how = f"with status {status}" if status >= 0 else f"on signal {-status}"
    return f"A worker process ended {how}. Run again with --verbose to see what it said."
