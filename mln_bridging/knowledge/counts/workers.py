"""Counting batches on several cores, with only a few in memory at a time."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from mln_bridging.errors import SettingError
from mln_bridging.knowledge.counts.batches import Tally, count_batch
from mln_bridging.knowledge.counts.sources import Batch


def count_batches(
    batches: Iterable[Batch], wordnet: Path, jobs: int
) -> Iterator[tuple[Batch, Tally]]:
    """Each batch with its tally, in the order given."""
    if jobs == 1:
        yield from ((batch, count_batch(batch, wordnet)) for batch in batches)
        return
    # A forked worker would inherit the open journal and the progress bar's thread.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _follow_parent)
    waiting: deque[tuple[Batch, Future[Tally]]] = deque()
    try:
        for batch in batches:
            waiting.append((batch, pool.submit(count_batch, batch, wordnet)))
            if len(waiting) > jobs + 1:
                oldest, future = waiting.popleft()
                yield oldest, future.result()
        yield from ((batch, future.result()) for batch, future in waiting)
    except BrokenProcessPool as fault:
        cause = "a counting process was killed, perhaps for lack of memory"
        raise SettingError(cause, "Run the command again with fewer --jobs to resume.") from fault
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
