"""Flink with worker pools of its own: embedded, or as a cluster of two TaskManagers.

The job server and the pool listen on every interface, so each run gets a network namespace that
has only loopback, and a process namespace that takes them all down with the launcher.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from support.faults import unshare

from chronoglot.model.embedding.embedder import DEFAULT_EMBEDDER, prepare_embedder, resolve_embedder
from chronoglot.model.faithfulness.entailment_model import (
    prepare_entailment_model,
    resolve_entailment_model,
)
from chronoglot.model.runtime.cache import build_once

JOB_SERVER = Path(__file__).parents[2] / "build/flink/job-server.jar"
_POOL_PORT = 50000

# Workers have another folder than the launcher, and caches with only the embedder and the check.
_SCRIPT = """
ip link set lo up
(cd "$0" && CHRONOGLOT_CACHE="$0/cache" HF_HOME="$0/hub" exec python {start} > pool.log 2>&1) &
until {is_ready}; do kill -0 $! || {{ cat "$0/pool.log" >&2; exit 1; }}; sleep 0.2; done
"$@"
"""
_POOL = _SCRIPT.format(
    start=f"-m apache_beam.runners.worker.worker_pool_main --service_port={_POOL_PORT}",
    is_ready=f"ss --listening --tcp --numeric | grep -q :{_POOL_PORT}",
)
_CLUSTER = _SCRIPT.format(
    start=shlex.join([f"{Path(__file__).parent}/flink_cluster.py", f"{JOB_SERVER.parent}/lib"]),
    is_ready='[ -e "$0/ready" ]',
)


def on_flink(folder, *argv, cluster=False):
    """Runs `chronoglot` in `folder`, and its workers in `folder`/workers."""
    if not JOB_SERVER.exists() or not all(map(shutil.which, ("java", "ip", "ss"))):
        pytest.skip("needs Java, iproute2 and the job server that .ci/flink builds")
    confined = unshare("--net", "--pid", "--kill-child", "--mount-proc")
    cached = Path(HF_HUB_CACHE, f"models--{DEFAULT_EMBEDDER.replace('/', '--')}")
    prepare_embedder(embedder := resolve_embedder())
    checker = prepare_entailment_model(resolve_entailment_model())
    for baked in (build_once(embedder, "encoders", None), checker):
        shutil.copytree(baked, folder.joinpath("workers/cache", *baked.parts[-3:]))
    # Without its note of sizes, a conversion counts as damaged.
    shutil.copytree(
        checker.parents[1] / "sizes", folder / "workers/cache" / checker.parts[-3] / "sizes"
    )
    (folder / "workers/hub/hub").mkdir(parents=True)
    (folder / "workers/hub/hub" / cached.name).symlink_to(cached)
    flags = [
        "--runner=FlinkRunner",
        "--flink_version=1.20",
        f"--flink_job_server_jar={JOB_SERVER}",
        # A short job is over before the JVM's optimizing compiler pays.
        "--job_server_jvm_properties=-XX:TieredStopAtLevel=1",
        "--parallelism=2",
        # Or else each stage starts its own workers.
        "--environment_cache_millis=10000",
        "--environment_type=EXTERNAL",
        f"--environment_config={'pool' if cluster else 'localhost'}:{_POOL_PORT}",
        *["--flink_master=localhost:8081"] * cluster,
    ]
    launcher = [sys.executable, "-m", "chronoglot.pipelines", *map(str, argv), *flags]
    # The pool starts its workers as `python`.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        [*confined, "sh", "-ec", _CLUSTER if cluster else _POOL, folder / "workers", *launcher],
        cwd=folder,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
        timeout=900,
    )
