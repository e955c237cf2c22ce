import os

import pytest
from hypothesis import settings

pytest_plugins = ["support.browser", "support.fixtures", "support.hub"]

os.environ["NO_GCE_CHECK"] = "true"
if "PYTEST_XDIST_WORKER" in os.environ:
    # The other workers have the other cores, and threads that wait for one spin.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    # The longest files start first, so that no core idles at the end.
    items.sort(key=lambda item: "pipelines" not in item.path.parts)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("cuda"):
        report.outcome = "failed"
        report.longrepr = f"Only CUDA tests may skip in CI: {report.longrepr}"
    return report
