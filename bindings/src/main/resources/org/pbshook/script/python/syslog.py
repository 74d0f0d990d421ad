"""The system log, through the C library."""

from __future__ import annotations

from _pbshook import posix as _posix
from _pbshook.errors import require_str as _require_str

LOG_EMERG, LOG_ALERT, LOG_CRIT, LOG_ERR, LOG_WARNING, LOG_NOTICE, LOG_INFO, LOG_DEBUG = range(8)
LOG_PID, LOG_CONS, LOG_ODELAY, LOG_NDELAY, LOG_NOWAIT, LOG_PERROR = (1 << bit for bit in range(6))
LOG_KERN, LOG_USER, LOG_MAIL, LOG_DAEMON, LOG_AUTH, LOG_SYSLOG = range(0, 48, 8)
LOG_LPR, LOG_NEWS, LOG_UUCP, LOG_CRON, LOG_AUTHPRIV, LOG_FTP = range(48, 96, 8)
LOG_LOCAL0, LOG_LOCAL1, LOG_LOCAL2, LOG_LOCAL3 = range(128, 160, 8)
LOG_LOCAL4, LOG_LOCAL5, LOG_LOCAL6, LOG_LOCAL7 = range(160, 192, 8)

_log = _posix.syslog


def openlog(ident: str = "pbshook", logoption: int = 0, facility: int = LOG_USER) -> None:
    _log.open(_require_str(ident, "openlog"), logoption, facility)


def syslog(priority: int | str, message: str | None = None) -> None:
    if message is None:
        _log.write(LOG_INFO, _require_str(priority, "syslog"))
    else:
        _log.write(priority, _require_str(message, "syslog"))


def closelog() -> None:
    _log.close()


def setlogmask(maskpri: int) -> int:
    return int(_log.mask(maskpri))


def LOG_MASK(priority: int) -> int:
    return 1 << priority


def LOG_UPTO(priority: int) -> int:
    return (1 << (priority + 1)) - 1
