import os

import pytest
from hypothesis import settings

from tests.support.needs import need

pytest_plugins = [
    "tests.support.cast",
    "tests.support.browser",
    "tests.support.site",
    "tests.support.tiny_models",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("large_model"):
        need(
            os.environ.get("CI") or os.environ.get("NEHR_TEST_LARGE_MODELS"),
            "downloads large models: set NEHR_TEST_LARGE_MODELS=1 to run it",
        )
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a CUDA device")
