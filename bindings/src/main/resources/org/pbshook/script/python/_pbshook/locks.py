"""fcntl.flock as other programs see it. GraalPy's takes a record lock, which flock(1) and CPython's flock ignore."""

from __future__ import annotations

import errno
import os
import time
from types import ModuleType
from typing import Any

from _pbshook import leftovers, posix

LOCK_NB = 4
RETRY_SECONDS = 0.01  # An alarm can stop the script between tries.


def flock(file: Any, operation: int) -> None:
    status = os.fstat(file if isinstance(file, int) else file.fileno())
    while result := posix.locks.flock(status.st_dev, status.st_ino, operation | LOCK_NB):
        if result != errno.EWOULDBLOCK or operation & LOCK_NB:
            raise OSError(result, os.strerror(result))
        time.sleep(RETRY_SECONDS)


def mend(fcntl: ModuleType) -> None:
    def tracking(lock: Any) -> Any:
        def tracked(file: Any, *arguments: int) -> None:
            lock(file, *arguments)
            leftovers.track(file, "closed")

        return tracked

    vars(fcntl).update(flock=tracking(flock), lockf=tracking(fcntl.lockf))
