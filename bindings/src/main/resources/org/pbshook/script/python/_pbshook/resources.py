"""Resource lists, and the chunks of an exec_vnode."""

from __future__ import annotations

from _pbshook import bridge, values
from _pbshook.values import FROM_SERVER, describe_assigned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar

api = bridge.objects
_read = bridge.direct("readResource")
_write = bridge.direct("writeResource")
_set_directly = object.__setattr__  # Bypasses our own __setattr__, which handles the hook's assignments.


class _Resources(dict[str, "Any"]):
    """The resources of one list that have been read."""

    __slots__ = ("attribute", "hook_object", "typed")
    hook_object: Any
    attribute: str
    typed: bool

    def __missing__(self, name: str) -> Any:
        if type(name) is not str or name.startswith("_"):
            return getattr(pbs_resource(self.attribute, self.hook_object, self.typed), name)
        value = _read(self.hook_object, self.attribute, name, self.typed)
        if value is None:
            value = None  # Java's null passes that test, but is of another type.
        elif self.typed and value and value[0] != "@":
            value = FROM_SERVER[pbs_resource.attributes[name]](value)
        self[name] = value
        return value


class pbs_resource:
    """A resource list, such as Resource_List."""

    # Each list has a dictionary's own __getitem__, which takes a third of the time of a method of ours.
    __slots__ = ("__dict__", "__getitem__")
    __getitem__: Any
    attributes: ClassVar[dict[str, str]] = {}  # The type of each defined resource.

    def __init__(self, name: str, hook_object: Any = None, typed: bool = True) -> None:
        resources = _Resources()
        resources.hook_object = api.stub("job", "") if hook_object is None else hook_object
        resources.attribute = str(name)
        resources.typed = typed
        _set_directly(self, "__getitem__", resources.__getitem__)

    @property
    def _name(self) -> str:
        return str(self.__getitem__.__self__.attribute)

    def __reduce__(self) -> tuple[Any, ...]:
        resources = self.__getitem__.__self__
        return pbs_resource, (resources.attribute, resources.hook_object, resources.typed)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"'pbs_resource' object has no attribute '{name}'")
        value = self[str(name)]
        _set_directly(self, name, value)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        resources = self.__getitem__.__self__
        name = _write(resources.hook_object, resources.attribute, name, *describe_assigned(value))
        if name in resources:
            del resources[name]
            self.__dict__.pop(name, None)

    def __delattr__(self, name: str) -> None:
        getattr(self, name)
        resources = self.__getitem__.__self__
        api.remove(resources.hook_object, f"{resources.attribute}.{name}")
        resources[name] = self.__dict__[name] = None

    def __setitem__(self, name: str, value: object) -> None:
        setattr(self, name, value)

    def __contains__(self, name: str) -> bool:
        return hasattr(self, name)

    def keys(self) -> list[str]:
        resources = self.__getitem__.__self__
        return str(api.resourceNames(resources.hook_object, resources.attribute)).split()

    def __str__(self) -> str:
        names = self.keys()
        return str(api.describeResources([text for name in names for text in (name, str(self[name]))]))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.attributes]


class vchunk:
    """One vnode's part of an exec_vnode."""

    def __init__(self, achunk: Any) -> None:
        hook_object = values.api.chunks(str(exec_vnode(achunk)))[0] if isinstance(achunk, str) else achunk
        self.vnode_name: str = hook_object.name()
        self.chunk_resources = pbs_resource("Resource_List", hook_object)


class exec_vnode(values._generic_attr):
    _type = "exec_vnode"

    @property
    def chunks(self) -> list[vchunk]:
        return [vchunk(hook_object) for hook_object in values.api.chunks(self._value)]


values.register(exec_vnode)
pbs_resource.__module__ = vchunk.__module__ = "pbs.v1._base_types"
