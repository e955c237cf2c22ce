#!/usr/bin/env bash
# ./run_local.sh              builds and prints the timeline of the bundled sample
# ./run_local.sh test [ARGS]  runs the tests
# ./run_local.sh test fast    runs the quick ones, which need no model and no other program
# ./run_local.sh ARGS         runs `chronoglot ARGS`
# Each first installs what it needs into .venv. PYTHON names the interpreter to make it with.
set -euo pipefail

root=$(cd "$(dirname "$0")" && pwd)
venv=$root/.venv
python=${PYTHON:-python3}

check_python() {
  if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2> /dev/null; then
    echo "Chronoglot needs Python 3.11 or later. Name one, as in: PYTHON=python3.12 $0" >&2
    exit 2
  fi
  # Python's own machine counts, since one for Intel also runs on Apple silicon.
  if [[ $(uname -s) == Darwin ]] &&
    [[ $("$python" -c 'import platform; print(platform.machine())') == x86_64 ]]; then
    echo "Chronoglot cannot be installed on an Intel Mac: torch has no current build for it." \
      "Use Linux, also in a container. On Apple silicon, name an arm64 Python in PYTHON." >&2
    exit 2
  fi
}

make_venv() {
  "$python" -m venv "$venv"
  # torch is gigabytes, so one that is already installed is borrowed. .venv's own packages win.
  local theirs
  theirs=$("$python" -c '
from importlib.util import find_spec
from pathlib import Path
if torch := find_spec("torch"):
    print(Path(torch.origin).parents[1])')
  if [[ -n $theirs ]]; then
    echo "Using the torch in $theirs" >&2
    echo "$theirs" > "$(borrowed)"
  fi
}

borrowed() {
  "$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib") + "/zz-borrowed.pth")'
}

pip_install() {
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@" >&2
}

# On Linux, the usual torch brings gigabytes of CUDA libraries. uv knows where the CPU build is.
wants_cpu_torch() {
  [[ $(uname -s) == Linux ]] && ! nvidia-smi -L &> /dev/null &&
    "$venv/bin/python" -c 'import importlib.util as u; exit(bool(u.find_spec("torch")))'
}

install_cpu_torch() {
  local uv
  uv=$(command -v uv) || { uv=$venv/bin/uv && pip_install uv; } || return
  UV_HTTP_RETRIES=1 "$uv" pip install --quiet --python "$venv/bin/python" \
    --torch-backend cpu --no-deps torch 2> /dev/null
}

install() {
  local extras=$1 stamp=$venv/installed wanted
  wanted=$(echo "$root" | cat - "$root/pyproject.toml" "$root/setup.py" | cksum)
  grep -qs "^$wanted $extras" "$stamp" && return
  if [[ ! -x $venv/bin/pip ]]; then
    check_python
    make_venv
  fi
  echo "Installing into $venv. The first time takes a few minutes." >&2
  if wants_cpu_torch && ! install_cpu_torch; then
    echo "torch's CPU build cannot be reached, so the larger, usual one is installed." >&2
  fi
  # uv does not see a borrowed torch, or an index that only pip's settings name.
  if [[ -f $(borrowed) ]] || ! command -v uv > /dev/null ||
    ! uv pip install --quiet --python "$venv/bin/python" --editable "${root}[$extras]" >&2; then
    pip_install --editable "${root}[$extras]"
  fi
  echo "$wanted $extras" > "$stamp"
}

if [[ ${1-} == test ]]; then
  install clues,evaluate,dev,gcp
  cd "$root"
  [[ ${2-} != fast ]] || set -- test --fast "${@:3}"
  PATH=$venv/bin:$PATH exec python -m pytest \
    --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder "${@:2}"
fi

install clues,evaluate
if (($# == 0)); then
  set -- timeline "$root/pipelines/data/sample/articles.jsonl" --target en --output out
fi
exec "$venv/bin/chronoglot" "$@"
