"""Loads and renders the harness's own C programs, which are in harness/c."""

from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined


def source(name: str) -> str:
    return (files("fieldsmith.harness") / "c" / name).read_text(encoding="utf-8")


_TEMPLATES = Environment(
    loader=FunctionLoader(source),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def render(name: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{name}.c.j2").render(values)
