"""Keyword arguments, from the library's one table of options."""

import difflib
import inspect
import textwrap
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _images
from ._errors import InputError

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Option(NamedTuple):
    name: str
    placeholder: str
    help: str
    group: str
    repeatable: bool


OPTIONS = {row[0].replace("-", "_"): Option(*row) for row in _core.options()}
_HOMES = {"device": "mixel.Engine()", "input": "segment()", "model": "segment()", "output": "segment() or save()"}


def check_names(options: Mapping[str, Any], groups: Collection[str]) -> None:
    for keyword in options:
        if keyword not in OPTIONS:
            similar = difflib.get_close_matches(keyword, OPTIONS, 1)
            raise TypeError(f"There is no option '{keyword}'." + (f" Did you mean '{similar[0]}'?" if similar else ""))
        if OPTIONS[keyword].group not in groups:
            raise TypeError(f"The option '{keyword}' belongs to {_HOMES[OPTIONS[keyword].group]}.")


def holds_image(value: object) -> bool:
    return any(map(_images.is_in_memory, value if isinstance(value, list | tuple) else [value]))


def _texts(settings: _core.Settings, keyword: str, value: Any, affine: ArrayLike | None) -> list[bytes]:
    """The option's values as the command line would have them."""
    option = OPTIONS[keyword]
    if not option.placeholder:
        if not isinstance(value, bool | np.bool_):
            raise TypeError(f"{keyword} is True or False, not {value!r}.")
        return [b""] if value else []
    texts: list[bytes] = []
    for item in value if option.repeatable and isinstance(value, list | tuple) else [value]:
        if _images.is_path(item):
            texts.append(_images.encoded(item))
        elif "FILE" in option.placeholder and _images.is_in_memory(item):
            role = f"{keyword} {len(texts) + 1}" if option.repeatable else keyword
            texts.append(_images.lend(settings, item, role, affine))
        elif isinstance(item, int | float | np.number) and not isinstance(item, bool):
            texts.append(str(item).encode())
        else:
            raise TypeError(f"{keyword} takes {option.placeholder}, not a {type(item).__name__}.")
    return texts


def apply(settings: _core.Settings, options: Mapping[str, Any], affine: ArrayLike | None = None) -> None:
    """None leaves an option at its default."""
    for keyword, value in options.items():
        for text in [] if value is None else _texts(settings, keyword, value, affine):
            name = OPTIONS[keyword].name
            try:
                settings.apply(name, text)
            except InputError as error:
                raise InputError(str(error).replace(name, keyword, 1), error.code) from None


def documented(*groups: str) -> Callable[[_Function], _Function]:
    """Lists these groups' options in a function's help, and in its signature for a notebook to complete."""
    options = {keyword: option for keyword, option in OPTIONS.items() if option.group in groups}

    def decorate(function: Any) -> Any:
        entries = [
            f"{keyword}={option.placeholder or True}\n" + textwrap.indent(textwrap.fill(option.help, 96), "    ")
            for keyword, option in options.items()
        ]
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Options, as the command's:", "", *entries])
        signature = inspect.signature(function)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        added = [
            inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=None)
            for keyword in options
            if keyword not in signature.parameters
        ]
        function.__signature__ = signature.replace(parameters=own + added)
        return function

    return decorate
