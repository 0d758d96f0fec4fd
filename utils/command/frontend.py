"""From what the user gives to optimized IR, with the plugin or without."""

import codecs
import os
import re
import sys
import tempfile
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .backend import Target, largest
from .link import (
    NEEDED_LINE,
    SOURCE_LINE,
    TRIPLE,
    UNVERIFIED,
    Module,
    check_calls,
    free_metadata_number,
    link,
    with_needs,
)
from .mlir import HAS_GPU_MODULE, translate_gpu_modules
from .outputs import HeldManifest
from .tools import CUDA, LLVM_BIN, Failure, ToolError, concerning, pipe, shown

SOURCE_SUFFIXES = {".cu", ".hip"}
CPU_SUFFIXES = {".c", ".cc", ".cpp", ".cxx", ".f", ".f90", ".rs", ".rlib"}
ARCHIVE_MAGIC = (b"!<arch>\n", b"!<thin>\n")
OBJECT_MAGIC = b"\x7fELF"
KERNEL = re.compile(rb'(?m)^define .*\b(?:ptx|amdgpu)_kernel |!"kernel"|gpufix\.kernel')
DEVICE_OPTION = re.compile(r"(?:^|[;=])\s*(?:kernel\s*=|device-code)")
NO_KERNEL = (
    "the IR is for a CPU, and has no kernel; name one with --options kernel=NAME"
)
UNALIGNED_ADDRESS = re.compile(r"gpufix: (.* address, which needs PTX 7\.1)")
PLUGIN_OPTION = re.compile("--?gpufix-options=")
CODE_OBJECT_FLAG = re.compile(
    rb'(!\{i32 \d+, !"amdhsa_code_object_version", i32 )(\d+)'
)


@dataclass(frozen=True)
class Job:
    """What is the same for every input."""

    target: Target
    level: int
    plugin: Path
    options: str
    clang_flags: list[str]
    # Those that follow -mllvm among them.
    llvm_options: list[str]
    # What llc writes for the chip when it is not told; 0 for AMD.
    default_ptx: int
    code_object_version: int | None


@dataclass
class Optimized:
    ir: bytes
    # With the PTX version and the modes that the IR asks for, which llc may ignore.
    target: Target
    warnings: str
    # By where each is to be written.
    manifests: dict[Path, bytes]


def is_source(name: str) -> bool:
    return Path(name).suffix.lower() in SOURCE_SUFFIXES


def split_flags(clang_flags: list[str]) -> tuple[list[str], list[str]]:
    """Returns the options that -mllvm gives to LLVM, and the front end's flags."""
    options: list[str] = []
    others = []
    words = iter(clang_flags)
    for word in words:
        flag, joined, value = word.partition("=")
        if flag != "-mllvm":
            others.append(word)
        elif not (option := value if joined else next(words, "")):
            raise Failure("an option for LLVM must follow -mllvm")
        elif option.startswith("-"):
            options.append(option)
        elif options:
            options[-1] += f"={option}"
        else:
            raise Failure(f"'{option}' follows -mllvm, but LLVM's options begin with -")
    return options, others


def is_llc_option(option: str, target: Target) -> bool:
    """Those of clang's own and of plugins are not."""
    try:
        pipe(LLVM_BIN / "llc", f"-mtriple={target.triple}", *target.flags, option)
    except ToolError as error:
        return "Unknown command line argument" not in error.args[1]
    return True


def check_target(target: Target) -> int:
    """Returns the chip's default PTX version."""
    llc = [LLVM_BIN / "llc", f"-mtriple={target.triple}", *target.flags]
    try:
        assembly, complaint = pipe(*llc)
    except ToolError as error:
        if "not a recognized" not in error.args[1]:
            raise
        complaint = error.args[1]
    if "not a recognized" in complaint:
        raise Failure(
            f"LLVM does not know {target}; "
            f"`{llc[0]} {llc[1]} -mcpu=help` lists the chips and PTX versions"
        )
    if lacking := re.search(r"(\w+) '\w+' was requested for a processor", complaint):
        raise Failure(
            f"{target.chip} has no {lacking[1]} setting; leave it out of --arch"
        )
    version = re.search(rb"\.version (\d+)\.(\d)", assembly)
    return int(version[1] + version[2]) if version else 0


def read_ir(name: str) -> Module:
    data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    data = data.removeprefix(codecs.BOM_UTF8)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Failure("the file is in UTF-16; save it as UTF-8")
    if data.startswith(OBJECT_MAGIC) or Path(name).suffix.lower() in CPU_SUFFIXES:
        raise Failure(
            "this is not LLVM IR; have its compiler emit that, with -emit-llvm for "
            "clang and flang, or --emit=llvm-bc for rustc"
        )
    if HAS_GPU_MODULE.search(data) or Path(name).suffix.lower() == ".mlir":
        parts = translate_gpu_modules(data)
        modules = [Module(f"gpu.module {own}", ir) for own, ir in parts]
        data = SOURCE_LINE.sub(b"", link(modules)[0].ir)
    elif data.startswith(ARCHIVE_MAGIC):
        path = name if name == "-" else os.path.abspath(name)
        data = pipe(LLVM_BIN / "llvm-link", path, data=data)[0]
    opt = [LLVM_BIN / "opt", "-S"]
    is_invalid = False
    try:
        ir = pipe(*opt, data=data)[0]
    except ToolError:
        # The plugin repairs what breaks only AMDGPU's rules, and nothing else.
        is_invalid = True
        ir = pipe(*opt, *UNVERIFIED, data=data)[0]
        neutral = TRIPLE.sub(b"", ir).replace(b" amdgpu_kernel ", b" ")
        pipe(*opt, UNVERIFIED[1], data=neutral)
    escaped = "".join(f"\\{byte:02X}" for byte in os.fsencode(name))
    line = b'\nsource_filename = "%s"'
    if name != "-":
        ir = ir.replace(line % b"<stdin>", line % escaped.encode(), 1)
    return Module(shown(name), ir, is_invalid)


def check_fit(module: Module, target: Target) -> None:
    if module.is_for_gpu and not module.triple.startswith(target.triple[:5]):
        raise Failure(
            f"the IR is for {module.triple}, but {target.chip} needs "
            f"{target.triple}; give device IR, and an --arch of its vendor"
        )
    for stated in re.findall(rb'"target-cpu"="((?:sm_|gfx)[\w-]+)"', module.ir):
        chip = stated.decode()
        # PTX for one chip also compiles for the later ones.
        runs_on_later = chip.startswith("sm_") and not target.is_amd
        if chip != target.chip and not (
            runs_on_later and largest(r"\d+", chip) <= largest(r"\d+", target.chip)
        ):
            raise Failure(f"the IR is for {chip}, not {target.chip}; use --arch {chip}")


def stated_modes(ir: bytes, target: Target) -> tuple[str, ...]:
    """Those that the functions agree on, and that `target` leaves open."""
    features = b",".join(re.findall(rb'"target-features"="([^"]*)"', ir)).split(b",")
    modes = []
    for name in ("sramecc", "xnack"):
        signs = [sign for sign in "+-" if f"{sign}{name}".encode() in features]
        if len(signs) == 1 and name not in target.id:
            modes.append(name + signs[0])
    return tuple(modes)


def with_code_object_version(ir: bytes, version: int) -> bytes:
    """States the version in the module, where the plugin and llc both read it."""
    flag = CODE_OBJECT_FLAG.search(ir)
    # Version 5 moved the hidden arguments, and 6 left them there.
    has_layout = flag or b"@llvm.amdgcn.implicitarg.ptr(" in ir
    is_moved = not flag or int(flag[2]) >= 500
    if has_layout and is_moved != (version >= 5):
        raise Failure(
            f"the IR is for other hidden kernel arguments than code object version "
            f"{version} has; have its front end make it for that version"
        )
    if flag:
        return CODE_OBJECT_FLAG.sub(rb"\g<1>%d" % (version * 100), ir)
    free = free_metadata_number(ir)
    added = (
        f"\n!llvm.module.flags = !{{!{free}}}\n"
        f'!{free} = !{{i32 1, !"amdhsa_code_object_version", i32 {version * 100}}}\n'
    )
    return ir + added.encode()


def without_repeats(*outputs: str) -> str:
    """Leaves out each line that an earlier run of the plugin has printed."""
    lines: list[str] = []
    for output in outputs:
        seen = set(lines)
        lines += [line for line in output.splitlines(True) if line not in seen]
    return "".join(lines)


class Input:
    """One file, or several that are linked. Standard input has the name '-'."""

    def __init__(self, names: list[str], job: Job) -> None:
        self.name, self.job = ", ".join(names), job
        self.inherited = os.environ.get("GPUFIX_OPTIONS", "")
        self.warnings = ""
        self.is_source = len(names) == 1 and is_source(names[0])
        self.is_for_cpu = False
        if self.is_source:
            with concerning(self.name):
                Path(self.name).stat()
            return
        modules = list(map(self.read, names))
        self.is_for_cpu = any(module.is_for_cpu for module in modules)
        has_kernel = any(KERNEL.search(module.ir) for module in modules)
        if self.is_for_cpu and not has_kernel and not self.is_declared_device_code:
            with concerning(self.name):
                raise Failure(f"{NO_KERNEL}, or give device-code for a library")
        self.module = self.join(modules)
        if version := job.code_object_version:
            with concerning(self.name):
                self.module.ir = with_code_object_version(self.module.ir, version)

    def read(self, name: str) -> Module:
        with concerning(name):
            if not is_source(name):
                module = read_ir(name)
                check_fit(module, self.job.target)
                return module
            Path(name).stat()
            flags = ["-fgpu-rdc", "-Xclang", "-disable-llvm-passes"]
            own = split_flags(self.job.clang_flags)[1]
            ir, warnings = pipe(*self.clang(), *flags, *own, name)
        self.warnings += warnings
        return Module(name, ir)

    def link(self, modules: list[Module]) -> Module:
        whole, warnings = link(modules)
        self.warnings += warnings
        return whole

    def join(self, modules: list[Module]) -> Module:
        for_gpu = [module for module in modules if module.is_for_gpu]
        others = [module for module in modules if not module.is_for_gpu]
        if not for_gpu or not others:
            return self.link(modules)
        # The plugin gives a GPU only to a whole module, so the others go first.
        ready, rest = self.link(for_gpu), self.link(others)
        if rest.is_for_cpu:
            check_calls(rest, ready)

        def waits(option: str) -> bool:
            key, _, name = (part.strip() for part in option.partition("="))
            is_later = key == "kernel" and ready.defines(name) > rest.defines(name)
            return is_later or key == "whole-program"

        options = [option for option in self.options.split(";") if not waits(option)]
        with concerning(rest.name):
            rest.ir, warnings = pipe(
                *self.opt(rest),
                *self.job.llvm_options,
                "-passes=gpufix-interface",
                data=with_needs(rest, ready),
                environment={"GPUFIX_OPTIONS": ";".join(options)},
            )
        rest.ir = NEEDED_LINE.sub(b"", rest.ir)
        self.warnings += warnings
        return self.link([ready, rest] if modules[0].is_for_gpu else [rest, ready])

    def optimize(self, with_plugin: bool) -> Optimized:
        target = self.job.target
        run = self.run_clang if self.is_source else self.run_opt
        with tempfile.TemporaryDirectory() as folder:
            manifest = HeldManifest(folder)
            ir, warnings = run(with_plugin, manifest)
            manifests = manifest.read()
        warnings = without_repeats(self.warnings, warnings)
        stated = re.findall(rb'"target-features"="[^"]*\+ptx(\d+)', ir)
        if (version := max(map(int, stated), default=0)) > self.job.default_ptx:
            target = replace(target, feature=f"ptx{version}")
        # Only the warning tells of this, since a variable cannot state a version.
        if unaligned := UNALIGNED_ADDRESS.search(warnings):
            if self.job.target.feature:
                raise Failure(f"{unaligned[1]}; name that version in --arch")
            target = replace(target, feature="ptx71")
        # llc takes no mode from the functions of a module that has assembly.
        if target.is_amd:
            target = replace(target, modes=target.modes + stated_modes(ir, target))
        return Optimized(ir, target, warnings, manifests)

    @property
    def is_declared_device_code(self) -> bool:
        options = [self.inherited, self.job.options, *self.job.llvm_options]
        return bool(DEVICE_OPTION.search(";".join(options)))

    @property
    def options(self) -> str:
        options = f"{self.inherited};{self.job.options};{self.job.target.option}"
        return options if self.is_source else f"{options};device-code"

    def clang(self) -> list[object]:
        job = self.job
        flags = ["-xhip"]
        if job.code_object_version:
            flags += [f"-mcode-object-version={job.code_object_version}"]
        if not job.target.is_amd:
            flags = ["-xcuda", "-Wno-unknown-cuda-version"]
            if CUDA.is_dir():
                flags += [f"--cuda-path={CUDA}", f"-isystem{CUDA}/include/cccl"]
            if job.target.feature:
                flags += [f"--cuda-feature=+{job.target.feature}"]
            elif not CUDA.is_dir() and "-nogpulib" in job.clang_flags:
                # With no toolkit, clang asks for a PTX that predates the chip.
                flags += [f"--cuda-feature=+ptx{job.default_ptx}"]
        flags += [f"--offload-arch={job.target.id}", "--offload-device-only"]
        return [
            LLVM_BIN / "clang++",
            *flags,
            f"-O{job.level}",
            "-S",
            "-emit-llvm",
            "-o-",
        ]

    def opt(self, module: Module) -> list[object]:
        plugin = f"-load-pass-plugin={self.job.plugin}"
        return [LLVM_BIN / "opt", "-S", plugin, *module.flags]

    def run_clang(self, with_plugin: bool, manifest: HeldManifest) -> tuple[bytes, str]:
        variables = {"GPUFIX_OPTIONS": manifest.divert(self.options)}
        flags = [f"-fpass-plugin={self.job.plugin}"] if with_plugin else []
        flags += map(manifest.divert, self.job.clang_flags)
        return pipe(*self.clang(), *flags, self.name, environment=variables)

    def run_opt(self, with_plugin: bool, manifest: HeldManifest) -> tuple[bytes, str]:
        job, ir, early = self.job, self.module.ir, ""
        variables = {"GPUFIX_OPTIONS": manifest.divert(self.options)}
        run = partial(pipe, environment=variables)
        passes = f"-passes=default<O{job.level}>,verify"
        if with_plugin:
            opt = [*self.opt(self.module), *map(manifest.divert, job.llvm_options)]
            # The plugin brings the GPU's pipeline to a CPU's module by itself.
            if self.module.is_for_cpu:
                return run(*opt, passes, data=ir)
            # opt chooses its cost model before any pass can set the triple.
            if not self.module.is_for_gpu:
                ir, early = run(*opt, "-passes=gpufix-interface", data=ir)
        elif self.is_for_cpu:
            raise Failure("the IR is for a CPU")
        else:
            opt = [LLVM_BIN / "opt", "-S"]
            opt += [word for word in job.llvm_options if not PLUGIN_OPTION.match(word)]
        if not TRIPLE.search(ir):
            opt += [f"-mtriple={job.target.triple}"]
        ir, late = run(*opt, f"-mcpu={job.target.chip}", passes, data=ir)
        return ir, without_repeats(early, late)
