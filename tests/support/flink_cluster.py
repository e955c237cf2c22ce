"""Run in the workers' folder: a JobManager, and two TaskManagers with a worker pool each.

Both know their pool as "pool", which a hosts file of their own puts at another loopback address.
It makes the file `ready` once both have joined, and runs until it is killed.
"""

import json
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from apache_beam.portability.api import beam_fn_api_pb2_grpc
from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer

SETTINGS = """
jobmanager.rpc.address: localhost
taskmanager.host: localhost
rest.address: localhost
taskmanager.numberOfTaskSlots: 1
taskmanager.cpu.cores: 1
taskmanager.memory.task.heap.size: 512m
taskmanager.memory.task.off-heap.size: 0b
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 128m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 192m
taskmanager.memory.jvm-overhead.max: 192m
taskmanager.memory.managed.size: 256m
taskmanager.memory.network.min: 512m
taskmanager.memory.network.max: 512m
classloader.resolve-order: parent-first
heartbeat.timeout: 300000
pekko.ask.timeout: 120s
"""


class Pool(BeamFnExternalWorkerPoolServicer):
    """Beam's own, which would listen on every address."""

    def __init__(self, address):
        super().__init__(use_process=True)
        self.log = Path(f"{address}.log")
        self.server = grpc.server(ThreadPoolExecutor(8))
        self.server.add_insecure_port(f"{address}:50000")
        beam_fn_api_pb2_grpc.add_BeamFnExternalWorkerPoolServicer_to_server(self, self.server)
        self.server.start()

    def StartWorker(self, request, context):  # noqa: N802
        with self.log.open("a") as log:
            print(request.worker_id, file=log)
        return super().StartWorker(request, context)


def start_java(main, address):
    Path("hosts").mkdir(exist_ok=True)
    hosts = Path("hosts", address)
    hosts.write_text(f"127.0.0.1 localhost {Path('/etc/hostname').read_text()}\n{address} pool\n")
    options = ["-XX:TieredStopAtLevel=1", f"-Djdk.net.hosts.file={hosts}", "-Djava.io.tmpdir=tmp"]
    options += [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "util")]
    main = f"org.apache.flink.runtime.{main}"
    return subprocess.Popen(["java", *options, "-cp", f"{sys.argv[1]}/*", main, "--configDir", "."])


def task_managers():
    try:
        with urllib.request.urlopen("http://127.0.0.1:8081/overview") as answer:
            return json.load(answer)["taskmanagers"]
    except OSError:
        return 0


if __name__ == "__main__":
    Path("flink-conf.yaml").write_text(SETTINGS)
    Path("tmp").mkdir()
    addresses = ("127.0.0.2", "127.0.0.3")
    pools = list(map(Pool, addresses))
    jvms = [start_java("entrypoint.StandaloneSessionClusterEntrypoint", "127.0.0.1")]
    jvms += [start_java("taskexecutor.TaskManagerRunner", address) for address in addresses]
    while task_managers() < len(addresses):
        if any(jvm.poll() is not None for jvm in jvms):
            sys.exit("A part of Flink has stopped.")
        time.sleep(0.5)
    Path("ready").touch()
    jvms[0].wait()
