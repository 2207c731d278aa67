"""Renders the Jinja2 templates in `templates/`."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from .text import comment, initializer, wrapped

TEMPLATES = files("fieldsmith.generator") / "templates"


def template_text(name: str) -> str:
    return TEMPLATES.joinpath(name).read_text("utf-8")


def render(name: str, values: Mapping[str, Any]) -> str:
    return _environment().get_template(name).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(template_text),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"comment": comment, "initializer": initializer, "wrapped": wrapped}
    return environment
