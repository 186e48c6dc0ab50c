import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest
from threadpoolctl import threadpool_info

from shapescope.core import parallel
from shapescope.core.progress import SILENT


def is_global(library):
    return library["user_api"] == "blas" and library["threading_layer"] != "openmp"


def test_limits_on_blas_that_overlap_are_all_undone():
    before = [library["num_threads"] for library in threadpool_info()]
    first, second = parallel.blas_threads(1), parallel.blas_threads(1)
    first.__enter__(), second.__enter__()
    first.__exit__(None, None, None)
    assert {each["num_threads"] for each in threadpool_info() if is_global(each)} == {1}
    second.__exit__(None, None, None)
    assert [library["num_threads"] for library in threadpool_info()] == before


def test_a_limit_that_another_thread_lifts_last_is_undone():
    before = [
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    ]
    first, second = parallel.blas_threads(1), parallel.blas_threads(1)
    with ThreadPoolExecutor(1) as other:
        first.__enter__()
        other.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        other.submit(second.__exit__, None, None, None).result()
        after = [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]
    assert after == before


def test_steps_keep_their_order_and_spread_no_further():
    def step(number):
        inner = parallel.spread(lambda _: threading.get_ident(), range(4), SILENT)
        return number, set(inner) == {threading.get_ident()}

    with parallel.at_most(3):
        assert parallel.spread(step, range(20), SILENT) == [(n, True) for n in range(20)]


def test_lazy_steps_stay_only_a_little_ahead():
    begun = []
    with parallel.at_most(3):
        for taken, _ in enumerate(parallel.spread_lazily(begun.append, range(100), SILENT), 1):
            assert len(begun) <= taken + 6
    assert len(begun) == 100


def test_little_memory_means_few_workers(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 64)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=3 * 2**30))
    assert parallel.worker_count() == 6
    assert parallel.worker_count(2**32) == 1


def test_torch_takes_one_core_for_each_step_and_keeps_its_own_number_elsewhere():
    torch = pytest.importorskip("torch")
    before = torch.get_num_threads()
    with parallel.threads(2, "test", SILENT) as pool:
        assert pool.submit(torch.get_num_threads).result() == 1
    assert torch.get_num_threads() == before
