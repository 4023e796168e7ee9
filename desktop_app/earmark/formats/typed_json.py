"""JSON from a file that may be damaged, checked against the type that it is to become."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

_LARGEST = 1e15  # no count or weight comes near, and products of several stay finite
_fields_of = cache(get_type_hints)


def typed(value: Any, kind: Any) -> Any:
    """`kind` is str, bool, int, float, or a tuple, Mapping or dataclass of those. Raises ValueError."""
    found = type(value)
    if kind is str and found is str:
        value.encode()  # JSON can spell a lone surrogate, which no file or database can hold
        return value
    if kind in (int, float) and found in (int, kind) and abs(value) < _LARGEST:
        return value
    if kind is bool and found is bool:
        return value
    origin, inner = get_origin(kind), get_args(kind)
    if origin is tuple and found is list:
        kinds = inner[:1] * len(value) if inner[-1] is ... else inner
        return tuple(typed(one, own) for one, own in zip(value, kinds, strict=True))
    if origin is Mapping and found is dict:
        return {typed(name, str): typed(one, inner[1]) for name, one in value.items()}
    if isinstance(kind, type) and is_dataclass(kind) and found is dict:
        return kind(
            **{name: typed(value[name], own) for name, own in _fields_of(kind).items() if name in value}
        )
    raise ValueError(f"Expected {kind}, not this {found.__name__}.")
