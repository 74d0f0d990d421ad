"""PBS's value types. Each holds text; Java checks it and does the arithmetic."""

from __future__ import annotations

from _pbshook import bridge, parse_table
from _pbshook.errors import BadAttributeValueError, require_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Self

api = bridge.values
_construct, _size, _compare_sizes, _seconds = map(bridge.direct, ("construct", "size", "compareSizes", "seconds"))


class _generic_attr:
    """A value that is neither a string nor a number. Only str() gives its content."""

    _type = "_generic_attr"
    _value: str

    def __init__(self, value: object) -> None:
        self._value = _construct(self._type, value if type(value) is str else require_str(value, type(self).__name__))

    @classmethod
    def _from_server(cls, text: str) -> Self:
        """Wrap text that came from the server, and so needs no check."""
        value = object.__new__(cls)
        value._value = text
        return value

    def __str__(self) -> str:
        return self._value

    __repr__ = __str__


class priority(_generic_attr):
    _type = "priority"

    def __init__(self, value: object) -> None:
        super().__init__(str(value))


class pbs_bool(_generic_attr):
    _type = "pbs_bool"

    def __init__(self, value: object) -> None:
        number = isinstance(value, (int, float)) and value in (0, 1)
        super().__init__(value if isinstance(value, str) else str(int(value == 1) if number else -1))

    def __bool__(self) -> bool:
        return self._value == "1"

    def __int__(self) -> int:
        return int(self._value)


class hold_types(_generic_attr):
    _type = "hold_types"

    def __add__(self, other: object) -> hold_types:
        return hold_types._from_server(api.addHolds(self._value, str(other), False))

    def __sub__(self, other: object) -> hold_types:
        return hold_types._from_server(api.addHolds(self._value, str(other), True))


class select(_generic_attr):
    _type = "select"

    def increment_chunks(self, increment_spec: object) -> select:
        if isinstance(increment_spec, dict):
            each = [_increment(increment_spec.get(i)) for i in range(self._value.count("+") + 1)]
            return select(api.incrementEachChunk(self._value, each))
        return select(api.incrementChunks(self._value, _increment(increment_spec)))


def _increment(spec: object) -> str | None:
    return str(int(spec)) if isinstance(spec, int) else spec if isinstance(spec, str) else None


class size:
    def __init__(self, value: object) -> None:
        if isinstance(value, int) and value < 0:
            raise TypeError("_size instance cannot be negative")
        if not isinstance(value, (int, str, size)):
            raise TypeError("Bad _size value")
        self._value: str = _size(str(value % 2**64 if isinstance(value, int) else value))

    @classmethod
    def _from_server(cls, text: str) -> Self:
        value = object.__new__(cls)
        value._value = _size(text)
        return value

    def __str__(self) -> str:
        return self._value

    __repr__ = __str__

    def _compares_as(self, other: object, *orders: int) -> bool:
        """Against anything but a size or an integer, every comparison is false."""
        return isinstance(other, (int, size)) and _compare_sizes(self._value, str(other)) in orders

    def __eq__(self, other: object) -> bool:
        return self._compares_as(other, 0)

    def __lt__(self, other: object) -> bool:
        return self._compares_as(other, -1)

    def __le__(self, other: object) -> bool:
        return self._compares_as(other, -1, 0)

    def __gt__(self, other: object) -> bool:
        return self._compares_as(other, 1)

    def __ge__(self, other: object) -> bool:
        return self._compares_as(other, 0, 1)

    def _add(self, other: object, subtract: bool) -> size:
        if not isinstance(other, (int, size)):
            raise TypeError("Bad _size value")
        return size._from_server(api.addSizes(self._value, str(other), subtract))

    def __add__(self, other: object) -> size:
        return self._add(other, False)

    def __sub__(self, other: object) -> size:
        return self._add(other, True)


class duration(int):
    duration_str: str

    def __new__(cls, value: object) -> Self:
        text = str(value)
        seconds = int.__new__(cls, _seconds(text))
        seconds.duration_str = text
        return seconds

    def __str__(self) -> str:
        return self.duration_str

    def __format__(self, spec: str) -> str:
        return format(int(self), spec) if spec else self.duration_str


class pbs_str(str):
    def __init__(self, value: object) -> None:
        _construct("pbs_str", require_str(value, "pbs_str"))


class pbs_int(int):
    pass


class pbs_float(float):
    def __init__(self, value: object) -> None:
        _construct("pbs_float", str(value))


class job_sort_formula(_generic_attr):
    _type = "job_sort_formula"

    def __init__(self, value: object) -> None:
        if not isinstance(value, str):
            raise BadAttributeValueError(f"job_sort_formula value '{value}' not a string")
        super().__init__(value)


class _StateCode(int):
    """A state that can be built from its word, such as job_state("Q")."""

    def __new__(cls, value: Any) -> Self:
        return int.__new__(cls, api.toNumber(cls.__name__, value) if isinstance(value, str) else value)


class _VnodeCode(int):
    """A vnode's state, sharing or type, which must be a number that PBS defines."""

    def __init__(self, value: object) -> None:
        _construct(type(self).__name__, str(int(self)))


class vnode_state(_VnodeCode):
    def __add__(self, other: int) -> int:
        return self | vnode_state(other)

    def __sub__(self, other: int) -> int:
        return self & ~vnode_state(other)


# Every type by name, and how to wrap the server's text in it. Other modules add their own.
TYPES: dict[str, type] = {}
FROM_SERVER: dict[str, Callable[[str], object]] = {}
_TYPE_NAMES: dict[type, str] = {bool: "bool", int: "int", float: "float"}


def register(cls: Any) -> None:
    TYPES[cls.__name__] = cls
    _TYPE_NAMES[cls] = cls.__name__
    if cls is not str:
        cls.__module__ = "pbs.v1._base_types"
    if hasattr(cls, "_from_server"):
        FROM_SERVER[cls.__name__] = cls._from_server
    elif cls is duration or cls is str:
        FROM_SERVER[cls.__name__] = cls
    else:
        base: Any = next(base for base in (int, float, str, dict) if issubclass(cls, base))
        FROM_SERVER[cls.__name__] = lambda text: base.__new__(cls, text)


def _define_types() -> None:
    for name, family in parse_table(api.types()).items():
        if name in globals():
            register(globals()[name])
        elif family == "OPAQUE":
            register(type(name, (_generic_attr,), {"_type": name}))
        elif family == "INTEGER":
            register(type(name, (_VnodeCode if name.startswith("vnode") else _StateCode,), {}))
    register(str)


_define_types()


def describe_assigned(value: object) -> tuple[str, str]:
    """Describe an assigned value to Java, as a type name and text."""
    if value is None:
        return "none", ""
    for cls in type(value).__mro__:
        if cls in _TYPE_NAMES:
            return cls.__name__, str(value)
    return f"Python {type(value).__name__}", ""
