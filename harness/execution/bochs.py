"""Runs an x86-64 program under Bochs, whose emulated CPU supports every x86 target.

The program is linked with `c/kernel.c.j2`, which stands in for an operating system.
"""

import os
import signal
import struct
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from tempfile import gettempdir

from elftools.elf.elffile import ELFFile

from fieldsmith.harness.execution.startup import finish, first_stack
from fieldsmith.harness.system.scratch import scratch_in

PAGE, MEGABYTE, WRITABLE = 4096, 1 << 20, 3
# The program starts at 2 MiB or above. Its input, stack and heap follow it.
GIVEN, ROOT, PAGES = MEGABYTE, MEGABYTE + PAGE, MEGABYTE + 4 * PAGE
MEMORY, STACK = 384 * MEGABYTE, 8 * MEGABYTE
MARKER = "<the program has ended>"
KERNEL = {
    "given": GIVEN,
    "root": ROOT,
    "pages": PAGES,
    "memory": MEMORY,
    "most_output": 32 * MEGABYTE,
    "marker": MARKER,
}
_SETTINGS = """\
cpu: model=tigerlake, reset_on_triple_fault=0
memory: guest={megabytes}, host={megabytes}
romimage: file=rom
vgaromimage: file=video
optramimage1: file=image, address={address:#x}
floppya: 1_44=video, status=ejected
boot: floppy
display_library: {display}
plugin_ctrl: speaker=0, serial=0, parallel=0
port_e9_hack: enabled=1
panic: action=fatal
"""


def _words(*words: int) -> bytes:
    return struct.pack(f"<{len(words)}Q", *words)


def _page_tables() -> bytes:
    """Map each page to itself, but for the first, so that a null pointer faults."""
    upper = (_words(ROOT + level * PAGE + WRITABLE) for level in (1, 2))
    directory = _words(*range(PAGES + WRITABLE, PAGES + MEMORY // PAGE * 8, PAGE))
    tables = b"".join(table.ljust(PAGE, b"\0") for table in (*upper, directory))
    return tables + _words(0, *range(PAGE + WRITABLE, MEMORY, PAGE))


def _files(display: str, arguments: list[str], given: bytes) -> dict[str, bytes]:
    elf = ELFFile(BytesIO(Path(arguments[0]).read_bytes()))
    segments = sorted(elf.iter_segments("PT_LOAD"), key=lambda segment: segment["p_vaddr"])
    start = segments[-1]["p_vaddr"] + segments[-1]["p_memsz"] + PAGE
    top = (start + len(given) + STACK) // PAGE * PAGE
    stack = first_stack(elf, arguments, top)
    pointer = top - len(stack)
    image = _words(pointer, start, start + len(given), top).ljust(PAGE, b"\0") + _page_tables()
    for segment in segments:
        image = image.ljust(segment["p_vaddr"] - GIVEN, b"\0") + segment.data()
    boot = image[elf["e_entry"] - GIVEN :][:PAGE]
    image = (image.ljust(start - GIVEN, b"\0") + given).ljust(pointer - GIVEN, b"\0") + stack
    settings = _SETTINGS.format(megabytes=MEMORY // MEGABYTE, display=display, address=GIVEN)
    return {
        "settings": settings.encode(),
        "rom": boot.ljust(0xFFF0, b"\0") + b"\xea\0\0\0\xf0".ljust(16, b"\0"),  # jumps to its start
        "video": b"\x55\xaa\x01".ljust(512, b"\0"),  # an empty option ROM
        "image": image,
    }


def main(bochs: str, display: str, *arguments: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # which ends Bochs and removes the folder
    with scratch_in(Path(gettempdir())) as folder:
        for name, data in _files(display, [*arguments], sys.stdin.buffer.read()).items():
            (folder / name).write_bytes(data)
        outcome = subprocess.run(
            [bochs, "-q", "-f", "settings"],
            input=b"continue\nquit\n",  # to the debugger, if it has one
            capture_output=True,
            cwd=folder,
            env=os.environ | {"TERM": "dumb"},
        )
    _, ended, rest = outcome.stdout.partition(MARKER.encode())
    if not ended:
        sys.exit(f"Bochs stopped early\n{outcome.stderr.decode(errors='replace')[-500:]}")
    report = BytesIO(rest)
    status = int.from_bytes(report.read(8), "little", signed=True)
    for stream in (sys.stdout, sys.stderr):
        stream.buffer.write(report.read(int.from_bytes(report.read(8), "little")))
    finish(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
