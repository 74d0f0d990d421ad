"""Completes time and zoneinfo. GraalPy's strftime lacks half of the directives, and its mktime takes no overflow."""

from __future__ import annotations

from _operator import index
from _thread import TIMEOUT_MAX, allocate_lock

from _pbshook import posix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

# The field, and its least and greatest value. A month or day of 0 counts as 1.
RANGES = {"month": (1, 0, 12), "day of month": (2, 0, 31), "hour": (3, 0, 23), "minute": (4, 0, 59)}
LOCK_PRECISION = 0.001
LONGEST_SLEEP = 2**63 // 10**9  # CPython counts nanoseconds in 64 bits.


def mend(module: ModuleType) -> None:
    if module.__name__ == "time":
        _mend_time(module)
    elif not module.TZPATH:
        module.reset_tzpath(["/usr/share/zoneinfo"])


def _mend_time(time: ModuleType) -> None:
    plain_mktime, plain_sleep, monotonic = time.mktime, time.sleep, time.monotonic

    def sleep(seconds: Any, /) -> None:
        """GraalPy rounds an integer's wait up to its clock's next second, and no alarm can end a float's."""
        length = seconds if isinstance(seconds, float) else index(seconds)
        if abs(length) > LONGEST_SLEEP:
            raise OverflowError("timestamp out of range for platform time_t")
        if not length >= 0:
            raise ValueError("sleep length must be non-negative")
        end = monotonic() + length
        lock = allocate_lock()
        lock.acquire()
        while (left := end - monotonic()) > LOCK_PRECISION:
            lock.acquire(timeout=min(left, TIMEOUT_MAX))
        plain_sleep(max(left, 0.0))

    def mktime(moment: Any) -> float:
        year, month, day, hour, minute, second, _, _, summer = moment
        seconds = float(
            plain_mktime(time.gmtime(posix.times.seconds(year, month, day, hour * 3600 + minute * 60 + second)))
        )
        if summer >= 0 and bool(summer) != bool(time.localtime(seconds).tm_isdst):
            seconds += (time.altzone - time.timezone) * (1 if summer else -1)
        return seconds

    def strftime(pattern: str, moment: Any = None) -> str:
        moment = time.localtime() if moment is None else moment
        year, month, day, hour, minute, second, weekday, yearday, summer = moment
        for name, (field, least, greatest) in RANGES.items():
            if not least <= moment[field] <= greatest:
                raise ValueError(f"{name} out of range")
        if "%s" in pattern:  # The C library would use the process's zone, which is not a sandbox's.
            pattern = "%%".join(part.replace("%s", str(int(mktime(moment)))) for part in pattern.split("%%"))
        fields = [second, minute, hour, max(day, 1), max(month - 1, 0), year - 1900]
        fields += [(weekday + 1) % 7, max(yearday - 1, 0), summer]
        zone = getattr(moment, "tm_zone", None) or ("" if summer < 0 else time.tzname[summer > 0])
        return str(posix.times.format(pattern, fields, getattr(moment, "tm_gmtoff", None) or 0, zone))

    vars(time).update(mktime=mktime, sleep=sleep, strftime=strftime)
