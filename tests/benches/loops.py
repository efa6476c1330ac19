import threading
import time
from contextlib import contextmanager


@contextmanager
def repeating(*jobs):
    """Runs each (function, times a second) on a thread of its own."""
    leaving = threading.Event()

    def repeat(job, rate):
        due = time.monotonic()
        while not leaving.wait(max(0.0, due - time.monotonic())):
            job()
            due = max(due + 1 / rate, time.monotonic() - 1 / rate)

    threads = [threading.Thread(target=repeat, args=job, daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        leaving.set()
        for thread in threads:
            thread.join()
