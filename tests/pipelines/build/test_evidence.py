from collections import Counter
from heapq import heapreplace

from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.pipelines.build.evidence import plan_tasks
from factmill.pipelines.progress import rate_line


def finishing_times(sizes, cores):
    """Start the planned tasks in order, each on the first free core, as Spark does."""
    plan, work, ends = plan_tasks(sizes, cores, largest=1_000_000), Counter(), [0] * cores
    for bucket, size in sizes.items():
        work[plan[bucket]] += size
    assert sorted(work) == list(range(len(work)))
    for task in sorted(work):
        heapreplace(ends, ends[0] + work[task])
    return ends


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 50_000), min_size=1, max_size=2000), st.integers(1, 16))
def test_no_core_waits_for_longer_than_a_short_task(sizes, cores):
    ends = finishing_times(dict(enumerate(sizes)), cores)
    assert max(ends) - min(ends) < 150_000


def test_the_biggest_bucket_starts_first_and_the_other_core_does_the_rest():
    sizes = dict.fromkeys(range(1000), 6000) | {1000: 5_000_000}
    assert plan_tasks(sizes, 2, 1_000_000)[1000] == 0
    ends = finishing_times(sizes, 2)
    assert min(ends) > 0.98 * max(ends)


def test_a_few_short_documents_are_one_task():
    assert set(plan_tasks(dict.fromkeys(range(10), 500), 8, 1_000_000).values()) == {0}


def test_the_time_left_goes_by_bytes():
    line = rate_line(900, 1_000_000, 1000, 4_000_000, seconds=20)
    assert line == "Extracting: 900 of 1,000 documents, 45.0 a second, 50 kB/s, 0:01:00 left"
