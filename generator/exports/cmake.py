"""`export cmake`: an installable C library for each spec, with a pkg-config file."""

from .project import Kind, project_name

KIND = Kind(
    name="cmake",
    vendor="{p}",
    usage="In it, run: cmake -B build && cmake --build build && cmake --install build",
    values=lambda variants: {"project": project_name(variants)},
)
