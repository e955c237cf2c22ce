"""An embedded Flink with a worker pool of its own.

The job server and the pool listen on every interface, so each run gets a network namespace that
has only loopback, and a process namespace that takes them all down with the launcher.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from support.faults import unshare

from chronoglot.model.embedding.embedder import DEFAULT_EMBEDDER, prepare_embedder, resolve_embedder
from chronoglot.model.runtime.cache import build_once

JOB_SERVER = Path(__file__).parents[2] / "build/flink/job-server.jar"
_POOL_PORT = 50000

# The pool has another folder than the launcher, and caches that start with the check's model alone.
_SCRIPT = f"""
ip link set lo up
(cd "$0" && CHRONOGLOT_CACHE="$0/cache" HF_HOME="$0/hub" exec \
    python -m apache_beam.runners.worker.worker_pool_main --service_port={_POOL_PORT} \
    > pool.log 2>&1) &
until ss --listening --tcp --numeric | grep -q :{_POOL_PORT}; do sleep 0.2; done
"$@"
"""


def on_flink(folder, *argv):
    """Runs `chronoglot` in `folder`, and its workers in `folder`/workers."""
    if not JOB_SERVER.exists() or not all(map(shutil.which, ("java", "ip", "ss"))):
        pytest.skip("needs Java, iproute2 and the job server that .ci/flink builds")
    confined = unshare("--net", "--pid", "--kill-child", "--mount-proc")
    cached = Path(HF_HUB_CACHE, f"models--{DEFAULT_EMBEDDER.replace('/', '--')}")
    prepare_embedder(checker := resolve_embedder())
    baked = build_once(checker, "embedders", None)
    shutil.copytree(baked, folder.joinpath("workers/cache", *baked.parts[-3:]))
    (folder / "workers/hub/hub").mkdir(parents=True)
    (folder / "workers/hub/hub" / cached.name).symlink_to(cached)
    flags = [
        "--runner=FlinkRunner",
        "--flink_version=1.20",
        f"--flink_job_server_jar={JOB_SERVER}",
        # A short job is over before the JVM's optimizing compiler pays.
        "--job_server_jvm_properties=-XX:TieredStopAtLevel=1",
        "--parallelism=2",
        "--environment_type=EXTERNAL",
        f"--environment_config=localhost:{_POOL_PORT}",
    ]
    launcher = [sys.executable, "-m", "chronoglot.pipelines", *map(str, argv), *flags]
    # The pool starts its workers as `python`.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        [*confined, "sh", "-ec", _SCRIPT, folder / "workers", *launcher],
        cwd=folder,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
        timeout=900,
    )
