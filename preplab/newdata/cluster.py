"""Runs tasks on a Dask cluster whose workers see the same files as this machine."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any

from preplab.runtime.errors import PrepError
from preplab.runtime.progress import report
from preplab.runtime.words import quote

WAIT_SECONDS = 20


def map_on_cluster(address: str, work: Callable, *arguments: Sequence, **shared: Any) -> list:
    """Like `map`, in order. Dask gives the tasks of a worker that dies to another."""
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError:
        raise PrepError(
            '`--scheduler` needs Dask. Install it: `pip install "dask[distributed]"`.'
        ) from None
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except OSError, ValueError:
        raise PrepError(
            f"No Dask scheduler answers at {quote(address)}. Start one with `dask scheduler`."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
            # As tasks, not scattered data: the scheduler can then restore them after a death.
            held: dict[str, Any] = {
                name: client.submit(_same, value, pure=False) for name, value in shared.items()
            }
            futures = client.map(work, *arguments, pure=False, **held)
            for done, future in enumerate(as_completed(futures, loop=client.loop), 1):
                future.result()
                report("Transforming on the cluster", done / len(futures))
            return client.gather(futures)
        except TimeoutError:
            raise PrepError(
                "The scheduler has no workers. Start some with `dask worker`."
            ) from None
        except CancelledError, ClosedClientError, CommClosedError, ConnectionError:
            raise PrepError(
                f"The connection to the Dask scheduler at {quote(address)} was lost, and nothing "
                "was written. Start it again with `dask scheduler`, and repeat the command."
            ) from None
        except KilledWorker:
            raise PrepError("Workers keep dying on one part. Give them more memory.") from None
        except (FileNotFoundError, ImportError) as error:
            raise PrepError(
                f"A worker failed with {quote(error, 200)}. Each needs PrepLab installed, and the "
                "input and output at the same paths."
            ) from None


def _same(value: Any) -> Any:
    return value
