"""The same few examples on every run. EXAMPLES=30 searches afresh, among 30 times as many."""

import os

from hypothesis import HealthCheck, settings

FACTOR = int(os.environ.get("EXAMPLES", 1))


def examples(count):
    return settings(
        max_examples=count * FACTOR,
        derandomize=FACTOR == 1,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
