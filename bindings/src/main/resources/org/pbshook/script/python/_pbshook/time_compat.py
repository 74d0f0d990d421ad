"""Completes time and zoneinfo.

GraalPy reads TZ as Java does, its strftime lacks half of the directives, and its mktime takes no overflow.
"""

from __future__ import annotations

import os
from _operator import index
from _thread import TIMEOUT_MAX, allocate_lock

from _pbshook import posix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

# Each field's index, minimum and maximum. A month or day of 0 counts as 1.
RANGES = {"month": (1, 0, 12), "day of month": (2, 0, 31), "hour": (3, 0, 23), "minute": (4, 0, 59)}
YEAR = 31_557_600
LOCK_PRECISION = 0.001
MAX_SLEEP = 2**63 // 10**9  # CPython counts nanoseconds in 64 bits.


def patch(module: ModuleType) -> None:
    if module.__name__ == "time":
        _patch_time(module)
    elif not module.TZPATH:
        module.reset_tzpath(["/usr/share/zoneinfo"])


def _patch_time(time: ModuleType) -> None:
    original_sleep, monotonic, now, gmtime = time.sleep, time.monotonic, time.time, time.gmtime

    def sleep(seconds: Any, /) -> None:
        """GraalPy rounds an integer's wait up to its clock's next second, and no alarm can end a float's."""
        length = seconds if isinstance(seconds, float) else index(seconds)
        if abs(length) > MAX_SLEEP:
            raise OverflowError("timestamp out of range for platform time_t")
        if not length >= 0:
            raise ValueError("sleep length must be non-negative")
        end = monotonic() + length
        lock = allocate_lock()
        lock.acquire()
        while (left := end - monotonic()) > LOCK_PRECISION:
            lock.acquire(timeout=min(left, TIMEOUT_MAX))
        original_sleep(max(left, 0.0))

    def localtime(seconds: Any = None, /) -> Any:
        moment = now() if seconds is None else seconds
        whole = int(moment // 1) if isinstance(moment, float) else int(index(moment))
        if abs(whole) > YEAR * 999_000_000:
            raise OverflowError("timestamp out of range for platform time_t")
        offset = posix.times.offsetAt(whole)
        east = offset.seconds()
        return time.struct_time((*gmtime(whole + east)[:8], int(offset.summer()), offset.name(), east))

    def mktime(moment: Any) -> float:
        year, month, day, hour, minute, second, _, _, summer = moment
        local = posix.times.seconds(year, month, day, hour * 3600 + minute * 60 + second)
        return float(posix.times.timeOf(local, int(summer)))

    def set_zone_variables() -> None:
        """CPython takes January and July of this year, and calls the one that is further west standard time."""
        january = int(now()) // YEAR * YEAR
        west, east = sorted(map(localtime, (january, january + YEAR // 2)), key=lambda moment: moment.tm_gmtoff)
        vars(time).update(
            timezone=-west.tm_gmtoff,
            altzone=-east.tm_gmtoff,
            daylight=int(west.tm_gmtoff != east.tm_gmtoff),
            tzname=(west.tm_zone, east.tm_zone),
        )

    def tzset() -> None:
        posix.times.useZone(os.environ.get("TZ"), os.environ.get("TZDIR", ""))
        set_zone_variables()

    def strftime(pattern: str, moment: Any = None) -> str:
        moment = time.localtime() if moment is None else moment
        year, month, day, hour, minute, second, weekday, yearday, summer = moment
        for name, (field, minimum, maximum) in RANGES.items():
            if not minimum <= moment[field] <= maximum:
                raise ValueError(f"{name} out of range")
        if "%s" in pattern:  # The C library would use the process's zone, which is not a sandbox's.
            pattern = "%%".join(part.replace("%s", str(int(mktime(moment)))) for part in pattern.split("%%"))
        fields = [second, minute, hour, max(day, 1), max(month - 1, 0), year - 1900]
        fields += [(weekday + 1) % 7, max(yearday - 1, 0), summer]
        zone = getattr(moment, "tm_zone", None) or ("" if summer < 0 else time.tzname[summer > 0])
        return str(posix.times.format(pattern, fields, getattr(moment, "tm_gmtoff", None) or 0, zone))

    original_asctime = time.asctime
    set_zone_variables()
    vars(time).update(
        asctime=lambda moment=None: original_asctime(localtime() if moment is None else moment),
        ctime=lambda seconds=None: original_asctime(localtime(seconds)),
        localtime=localtime,
        mktime=mktime,
        sleep=sleep,
        strftime=strftime,
        tzset=tzset,
    )
