"""Build a folder of OpenMP sources into one object that holds its device image.

The compiles and the device link are a user's, with `gpufix flags`. Only the
host's OpenMP libraries are left out; test/gpu/harness/offload.c stands for them.
"""

import shlex
import shutil
import tempfile
from pathlib import Path

from command.tools import LLVM_BIN, run

from .paths import BUILD, PLUGIN

DEVICE_RUNTIME = Path("/usr/lib/llvm-19/lib/libomptarget.devicertl.a")


def has_device_runtime(chip: str) -> bool:
    return DEVICE_RUNTIME.with_name(f"libomptarget-nvptx-{chip}.bc").exists()


def build_openmp(sources: Path, chip: str, plugin: Path, stem: Path) -> None:
    """Writes STEM.o, and the IR that its device image came from as STEM.bc."""

    def driver(name: str) -> list[object]:
        line = run(BUILD / "bin/gpufix", "flags", name, "--offload", f"--arch={chip}")
        built = str(PLUGIN.resolve())
        flags = [flag.replace(built, str(plugin)) for flag in shlex.split(line)]
        flags += ["-O2", "-fPIC", "-fopenmp", f"--offload-arch={chip}", "-nogpulib"]
        return [LLVM_BIN / name, *flags]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        fortran = sorted(sources.glob("*.f90"))
        compiler = driver("flang" if fortran else "clang")
        compiler += ["-module-dir", folder] if fortran else ["-foffload-lto"]
        for source in fortran or sources.glob("*.c"):
            run(*compiler, "-c", source, "-o", folder / f"{source.stem}.o")
        inputs: list[object] = [*sorted(folder.glob("*.o")), DEVICE_RUNTIME]
        inputs += ["-lflang_rt.runtime"] if fortran else []
        # Only clang has -r. The temporary files go to the current folder.
        link = [*driver("clang"), "-foffload-lto", "-r", "-Wl,--save-temps", *inputs]
        run("env", "-C", folder, *link, "-o", "linked")
        shutil.copy(folder / "linked", f"{stem}.o")
        shutil.copy(next(folder.glob("*.precodegen.bc")), f"{stem}.bc")
