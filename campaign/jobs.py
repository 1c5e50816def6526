"""The one way to run many independent jobs."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import Any, TypeVar

from campaign.errors import CampaignError, missing_extra
from campaign.remedies import Message, Remedy
from campaign.terminal import progress

Job = TypeVar("Job")
Result = TypeVar("Result")


def run_jobs(
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    *,
    label: str,
    workers: int | None = None,
    scheduler: str | None = None,
) -> list[Result]:
    """Return `function(job)` for each job, in order.

    Each job gets one thread, so the backend changes no number. A job's exception is raised here.

    Args:
        function: What to call. It must be picklable.
        jobs: Its arguments, one a call. They must be picklable.
        label: The name of the progress bar.
        workers: How many local cores; all by default, and 1 stays in this process.
        scheduler: The address of a Dask cluster to use instead.

    Raises:
        CampaignError: If the cluster cannot be used.
    """
    finished = (
        _on_cluster(function, jobs, scheduler) if scheduler else _locally(function, jobs, workers)
    )
    results = []
    with progress(label, len(jobs)) as advance, closing(finished):
        for result in finished:
            results.append(result)
            advance(1)
    return results


def _on_one_thread(function: Callable[[Any], Any], job: Any) -> Any:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return function(job)


def _locally(
    function: Callable[[Any], Any], jobs: Sequence[Any], workers: int | None
) -> Generator[Any, None, None]:
    from joblib import Parallel, cpu_count, delayed, parallel_config
    from threadpoolctl import threadpool_limits

    count = max(1, min(workers or cpu_count(), len(jobs)))
    with parallel_config("loky", inner_max_num_threads=1), threadpool_limits(1):
        yield from Parallel(count, return_as="generator")(delayed(function)(job) for job in jobs)


def _on_cluster(
    function: Callable[[Any], Any], jobs: Sequence[Any], scheduler: str
) -> Generator[Any, None, None]:
    try:
        from distributed import Client
    except ImportError as error:
        raise missing_extra("A Dask cluster", "dask") from error
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CampaignError(
            f"No Dask scheduler answers at {scheduler}.",
            Message(
                "Check the address, or ",
                Remedy("scheduler", leave_out=True),
                " to use this computer.",
            ),
            field="scheduler",
        ) from error
    with client:
        futures = [client.submit(_on_one_thread, function, job, pure=False) for job in jobs]
        yield from (future.result() for future in futures)
