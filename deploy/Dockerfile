# A Beam worker with Chronoglot and its models. Build it from the repository's root:
#   docker build -f deploy/Dockerfile -t chronoglot:cpu .
#   docker build -f deploy/Dockerfile -t chronoglot:cuda --build-arg TORCH=cu126 .

# The launcher must have the same versions of Python and Beam.
ARG PYTHON=3.11
ARG BEAM=2.78.0
FROM apache/beam_python${PYTHON}_sdk:${BEAM} AS beam

FROM python:${PYTHON}-slim
ARG BEAM
ARG TORCH=cpu
ARG LANGUAGES=en,es,fr,it,de
ARG TARGETS=en
ARG TRANSLATOR=auto
ARG SUMMARIZER=""
ARG DEBIAN_PACKAGES=""

# torch's CUDA build brings its own libraries. Dataflow mounts the driver at /usr/local/nvidia.
# The boot program would otherwise start workers in a new environment.
ENV CHRONOGLOT_CACHE=/opt/models/chronoglot \
    HF_HOME=/opt/models/huggingface \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1

RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 ${DEBIAN_PACKAGES} \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/source
COPY pyproject.toml setup.py README.md ./
COPY pipelines pipelines
COPY transforms transforms
COPY model model
COPY schemas schemas
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --compile-bytecode --torch-backend=${TORCH} \
        ".[gcp]" "apache-beam==${BEAM}"

COPY deploy/bake_models.py ./
RUN python bake_models.py --languages ${LANGUAGES} --targets ${TARGETS} --translator ${TRANSLATOR} \
    --summarizer=${SUMMARIZER}

WORKDIR /
COPY --from=beam /opt/apache/beam /opt/apache/beam
ENTRYPOINT ["/opt/apache/beam/boot"]
