# SPDX-License-Identifier: MIT
"""Runs in GDB for `heddle run --gdb`, and keeps each module's symbols where the module is.

Debian's kernels come without types, so this reads none of the kernel's structures. It has silent
breakpoints in three functions of the module loader:

    module_finalize(header, sections, module)   is given ELF's own headers, with final addresses
    do_init_module(module)                      comes when the code is patched, just before it runs
    module_arch_cleanup(module)                 comes when it is unloaded, or has failed to load

All that comes from the guest is untrusted, so only plain names and numbers get into a command.
"""

import atexit
import glob
import os
import re
import struct
import tempfile
from typing import Callable, NamedTuple, Optional

import gdb

ELF_HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
SECTION_HEADER = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
SHF_ALLOC, SHF_EXECINSTR = 2, 4
SHT_SYMTAB, SHT_STRTAB, SHT_NOBITS = 2, 3, 8
ET_EXEC, EM_X86_64, GLOBAL_FUNCTION = 2, 62, 0x12
BUILD_ID = ".note.gnu.build-id"
READ_LIMIT = 1 << 20

Reader = Callable[[int, int], bytes]


class Section(NamedTuple):
    flags: int
    address: int
    offset: int
    size: int


def read_sections(read: Reader) -> dict[str, Section]:
    """The sections of an ELF file, of which `read` gives the bytes at an offset."""
    header = ELF_HEADER.unpack(read(0, ELF_HEADER.size))
    table = list(SECTION_HEADER.iter_unpack(read(header[6], header[12] * SECTION_HEADER.size)))
    names = read(*table[header[13]][4:6])
    return {names[row[0]:].partition(b"\0")[0].decode("latin-1"): Section(*row[2:6])
            for row in table}


def read_build_id(read: Reader) -> bytes:
    section = read_sections(read)[BUILD_ID]
    return read(section.offset, section.size)


def build_id_of(path: str) -> Optional[bytes]:
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            fd = file.fileno()
            return read_build_id(lambda at, size: os.pread(fd, min(size, READ_LIMIT), at))
    except (OSError, LookupError, OverflowError, struct.error):
        return None


def write_temporary(prefix: str, contents: bytes) -> str:
    """The file lasts as long as GDB."""
    with tempfile.NamedTemporaryFile(prefix=prefix, delete=False) as file:
        atexit.register(os.unlink, file.name)
        file.write(contents)
    return file.name


def copy_module(path: str, name: str) -> str:
    """GDB misplaces a module's lines unless each section's address in the file is 0, and the
    kernel's linker script leaves some that are not. A copy also stays as it is during a rebuild."""
    with open(path, "rb") as file:
        image = bytearray(file.read())
    header = ELF_HEADER.unpack_from(image)
    for index in range(header[12]):
        struct.pack_into("<Q", image, header[6] + index * SECTION_HEADER.size + 16, 0)
    return write_temporary(f"{name}.ko-", image)


def quote(path: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", path) + '"'


def run(command: str) -> None:
    gdb.execute("with confirm off -- " + command, to_string=True)


def argument(register: str) -> int:
    return int(gdb.newest_frame().read_register(register)) % (1 << 64)


class Module:
    """A module in the guest, and the file on the host that has its symbols, if any does."""

    def __init__(self, image: int, folders: list[str]) -> None:
        def read(offset: int, size: int) -> bytes:
            return bytes(gdb.selected_inferior().read_memory(image + offset, min(size, READ_LIMIT)))

        sections = read_sections(read)
        facts = read(sections[".modinfo"].offset, sections[".modinfo"].size)
        self.name = re.search(rb"(?:^|\0)name=(\w+)", facts)[1].decode()
        self.sections = {name: section for name, section in sections.items()
                         if section.flags & SHF_ALLOC and section.size
                         and re.fullmatch(r"[\w.]+", name, re.ASCII)}
        self.is_shown = False

        file = self.name.replace("_", "[-_]") + ".ko"
        paths = [path for folder in folders for path in sorted(glob.glob(folder + file))]
        wanted = read_build_id(read) if BUILD_ID in sections else b""
        self.path = next((copy_module(path, self.name) for path in paths
                          if build_id_of(path) == wanted), None)
        if not self.path and b"\0intree=Y" not in b"\0" + facts:
            print(f"heddle: no symbols for {self.name}: build it with 'heddle kbuild', or put it "
                  "in the folder of 'heddle run'")

    def show(self) -> None:
        if not self.path:
            return
        places = "".join(f" -s {name} {section.address:#x}"
                         for name, section in self.sections.items())
        run(f"add-symbol-file {quote(self.path)}{places}")
        self.is_shown = True

    def hide(self) -> None:
        if self.is_shown:
            run(f"remove-symbol-file {quote(self.path)}")
        self.is_shown = False

    def make_way_for(self, other: "Module") -> None:
        """The kernel frees a module's init sections once they have run, and reuses their place."""
        def overlaps(section: Section) -> bool:
            return any(section.address < new.address + new.size
                       and new.address < section.address + section.size
                       for new in other.sections.values())

        kept = {name: section for name, section in self.sections.items() if not overlaps(section)}
        if self.is_shown and kept != self.sections:
            self.sections = kept
            self.hide()
            self.show()


class Hook(gdb.Breakpoint):
    """Calls `action` at a function's first instruction, and lets the guest go on."""

    def __init__(self, address: int, action: Callable[[], None]) -> None:
        super().__init__(f"*{address:#x}", internal=True)
        self.action = action

    def stop(self) -> bool:
        self.action()
        return False


class Tracker:
    def __init__(self, functions: dict[str, int], folders: list[str]) -> None:
        self.folders = folders
        self.modules: dict[int, Module] = {}  # by the address of their `struct module`
        Hook(functions["module_finalize"], self.place)
        Hook(functions["do_init_module"], self.start)
        Hook(functions["module_arch_cleanup"], self.forget)

    def place(self) -> None:
        self.modules[argument("rdx")] = Module(argument("rdi"), self.folders)

    def start(self) -> None:
        started = self.modules.get(argument("rdi"))
        if not started:
            return
        for module in self.modules.values():
            module.make_way_for(started)
        started.show()

    def forget(self) -> None:
        if module := self.modules.pop(argument("rdi"), None):
            module.hide()


def write_symbol_file(functions: list[tuple[int, str]]) -> str:
    """Makes an ELF file that has nothing but these names."""
    names, symbols = bytearray(b"\0.text\0.symtab\0.strtab\0"), bytearray(SYMBOL.size)
    for (address, name), (end, _) in zip(functions, functions[1:]):
        symbols += SYMBOL.pack(len(names), GLOBAL_FUNCTION, 0, 1, address, end - address)
        names += name.encode() + b"\0"
    first, last = functions[0][0], functions[-1][0]
    start = ELF_HEADER.size + 4 * SECTION_HEADER.size
    sections = [
        (0,) * 10,
        (1, SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR, first, start, last - first, 0, 0, 1, 0),
        (7, SHT_SYMTAB, 0, 0, start, len(symbols), 3, 1, 8, SYMBOL.size),
        (15, SHT_STRTAB, 0, 0, start + len(symbols), len(names), 0, 0, 1, 0)]
    header = ELF_HEADER.pack(b"\x7fELF\2\1\1", ET_EXEC, EM_X86_64, 1, first, 0, ELF_HEADER.size, 0,
                             ELF_HEADER.size, 0, 0, SECTION_HEADER.size, len(sections), 3)
    table = b"".join(SECTION_HEADER.pack(*section) for section in sections)
    return write_temporary("vmlinux-", header + table + symbols + names)


def has_symbols(path: str) -> bool:
    with open(path, "rb") as file:
        return ".symtab" in read_sections(lambda at, size: os.pread(file.fileno(), size, at))


def heddle_attach(socket: str, vmlinux: str, kallsyms: str, *folders: str) -> None:
    """`kallsyms` is a file like /proc/kallsyms, and `folders` are patterns for glob()."""
    with open(kallsyms, encoding="latin-1") as file:
        functions = sorted((int(address, 16), name) for address, name in
                           re.findall(r"^([0-9a-f]{16}) . ([\w.]+)$", file.read(), re.M | re.ASCII))
    run(f"file {quote(vmlinux if has_symbols(vmlinux) else write_symbol_file(functions))}")
    gdb.execute(f"target remote {socket}")
    Tracker({name: address for address, name in functions}, list(folders))
    # No module is loaded yet, so none of their functions is known.
    run("set breakpoint pending on")
