from threadpoolctl import threadpool_info

from shapescope.core import parallel


def test_limits_on_blas_that_overlap_are_all_undone():
    before = [library["num_threads"] for library in threadpool_info()]
    first, second = parallel.blas_threads(1), parallel.blas_threads(1)
    first.__enter__(), second.__enter__()
    first.__exit__(None, None, None)
    assert {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"} == {1}
    second.__exit__(None, None, None)
    assert [library["num_threads"] for library in threadpool_info()] == before
