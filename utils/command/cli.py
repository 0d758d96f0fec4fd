"""Compile LLVM IR for GPUs with the gpufix plugin, and see what it gains."""

import argparse
import itertools
import os
import re
import shlex
import signal
import sys
from dataclasses import replace
from pathlib import Path

from . import report
from .backend import HSA_PREFIX, Target, assemble_ptx, link_hsaco, llc
from .frontend import (
    NO_KERNEL,
    Input,
    Job,
    check_target,
    is_llc_option,
    is_source,
    split_flags,
)
from .outputs import STANDARD_OUTPUT, check_distinct, write_together
from .progress import each_finished
from .tools import LLVM_BIN, Failure, concerning, find_ptxas, pipe, shown

NVIDIA_OUTPUTS = [".ll", ".bc", ".ptx", ".s", ".cubin"]
AMD_OUTPUTS = [".ll", ".bc", ".s", ".hsaco"]
# No other device code can join these.
LINKED_OUTPUTS = [".cubin", ".hsaco"]
BINARY_OUTPUTS = [".bc", *LINKED_OUTPUTS]
ENTRY_POINT = re.compile(
    rb'(?m)^define [^@]*\b(?:ptx_kernel|amdgpu_(?:kernel|[cpvghel]s)) |!"kernel", i32 1'
)
DEFINITION = re.compile(rb"(?m)^(?:define |module asm |@\S+ = (?!extern))")


def show_error(error: object) -> None:
    print(f"gpufix: error: {error}", file=sys.stderr)


def make_job(args: argparse.Namespace, inputs: list[str]) -> Job:
    if args.code_object_version and not args.arch.is_amd:
        raise Failure(f"--code-object-version is for AMD chips, not {args.arch.chip}")
    default_ptx = check_target(args.arch)
    llvm_options, for_source = split_flags(args.clang_flags)
    if for_source and not any(map(is_source, inputs)):
        print(
            f"warning: the input is IR, on which only -mllvm options have an effect; "
            f"ignoring {shlex.join(for_source)}",
            file=sys.stderr,
        )
    for_llc = tuple(word for word in llvm_options if is_llc_option(word, args.arch))
    return Job(
        target=replace(args.arch, llc_options=for_llc),
        level=args.level,
        plugin=args.plugin,
        options=";".join(args.options),
        clang_flags=args.clang_flags,
        llvm_options=llvm_options,
        default_ptx=default_ptx,
        code_object_version=args.code_object_version,
    )


def choose_form(args: argparse.Namespace) -> str:
    """Returns the ending that a file of that form has."""
    kinds = AMD_OUTPUTS if args.arch.is_amd else NVIDIA_OUTPUTS
    is_piped = args.output == STANDARD_OUTPUT
    kind: str = args.output.suffix.lower()
    if args.emit:
        kind = f".{args.emit}"
        if kind not in kinds:
            forms = ", ".join(ending[1:] for ending in kinds)
            raise Failure(f"for {args.arch.chip}, --emit takes {forms}")
    elif is_piped:
        kind = ".hsaco" if args.arch.is_amd else ".ptx"
    elif kind not in kinds:
        raise Failure(
            f"{args.output}: for {args.arch.chip}, the output ends in {', '.join(kinds)}"
        )
    if is_piped and kind in BINARY_OUTPUTS and sys.stdout.isatty():
        raise Failure(
            f"the form {kind[1:]} is binary, and standard output is a terminal; "
            "redirect it, or ask for text with --emit s or --emit ll"
        )
    return kind


def check_contents(source: Input, ir: bytes, kind: str) -> None:
    """Code with no kernel is of use only as a library, which has yet to be linked."""
    if ENTRY_POINT.search(ir):
        return
    remedy = "name one with --options kernel=NAME"
    is_from_mlir = b'\nsource_filename = "LLVMDialectModule"' in ir
    if is_from_mlir:
        remedy = (
            "mlir-translate leaves out each gpu.module, so give gpufix compile the "
            f"MLIR itself after -convert-gpu-to-nvvm or -convert-gpu-to-rocdl, or {remedy}"
        )
    if kind in LINKED_OUTPUTS and source.is_for_cpu:
        raise Failure(NO_KERNEL)
    if kind in LINKED_OUTPUTS:
        raise Failure(f"there is no kernel to put in the {kind[1:]}; {remedy}")
    if source.is_declared_device_code:
        return
    problem = f"there is no kernel; {remedy}, or give device-code for a library"
    # A project may well have source files with host code alone.
    if not DEFINITION.search(ir) and not source.is_source:
        raise Failure(problem)
    if kind in (".ptx", ".s") or is_from_mlir or not DEFINITION.search(ir):
        print(f"warning: {shown(source.name)}: {problem}", file=sys.stderr)


def run_compile(args: argparse.Namespace) -> None:
    output, kind = args.output, choose_form(args)
    # A file that is named twice is linked once.
    names = list({os.path.realpath(name): name for name in args.inputs}.values())
    role = "the input" if len(names) == 1 else "an input"
    for name in names:
        check_distinct(output, name, role)
    if kind in LINKED_OUTPUTS:
        args.options.append("whole-program")
    job = make_job(args, names)
    source = Input(names, job)
    with concerning(source.name):
        result = source.optimize(with_plugin=True)
        print(result.warnings, end="", file=sys.stderr)
        data, target = result.ir, result.target
        check_contents(source, data, kind)
        if kind == ".bc":
            data = pipe(LLVM_BIN / "opt", data=data)[0]
        elif kind == ".hsaco":
            data = link_hsaco(data, target, job.level, link=True)
        elif kind != ".ll":
            data = llc(data, target, job.level)
        if kind == ".cubin":
            data = assemble_ptx(data, target, link=True)[0]
    if output == STANDARD_OUTPUT and output in result.manifests:
        raise Failure("-o - and manifest=- both name standard output; give one a file")
    for manifest in result.manifests:
        for name in names:
            check_distinct(manifest, name, role)
        check_distinct(manifest, output, "the output")
    write_together({output: data, **result.manifests})


def run_report(args: argparse.Namespace) -> None:
    names = list(dict.fromkeys(args.inputs))
    job = make_job(args, names)
    if not job.target.is_amd:
        find_ptxas()

    def compare(name: str) -> report.Comparison:
        source = Input([name], job)
        with concerning(name):
            return report.compare(source, args.workgroup_size, args.nvcc)

    compared, errors = {}, {}
    for name, finished in each_finished(compare, names):
        try:
            compared[name] = finished.result()
            print(compared[name].warnings, end="", file=sys.stderr)
        except Failure as error:
            if len(names) == 1:
                raise
            errors[name] = str(error)
            show_error(error)
    files = [compared[name] for name in names if name in compared]
    failures = {name: errors[name] for name in names if name in errors}
    if not failures:
        manifests = {path: data for f in files for path, data in f.manifests.items()}
        for manifest, name in itertools.product(manifests, names):
            check_distinct(manifest, name, "an input")
        write_together(manifests)
    if files and args.json:
        print(report.as_json(files, failures, str(job.target)), flush=True)
    elif files:
        print(report.as_table(files, failures), flush=True)
    if failures:
        count = f"{len(failures)} of {len(names)}"
        raise Failure(f"{count} files failed: {', '.join(failures)}")


def run_flags(args: argparse.Namespace) -> None:
    if args.arch.modes:
        check_target(args.arch)
    # The driver looks there first for the programs that it runs.
    steps = args.plugin.parent / "gpufix_command/steps" / args.compiler
    flags = [f"-fpass-plugin={args.plugin}", f"-B{steps}"]
    load = f"--load-pass-plugin={args.plugin}"
    if args.lto:
        flags += ["-flto", "-fuse-ld=lld", "-Xlinker", load]
    if args.offload:
        # lld and NVIDIA's link wrapper each reject the other's spelling, and HIP's
        # driver gives lld the flags of every triple.
        if not args.arch.is_amd:
            load = f"--plugin-opt={load}"
        flags += [f"-Xoffload-linker-{args.arch.triple}", load]
    if args.compiler == "clang" and (args.lto or args.offload):
        # A compile has no use for the link's flags, and -Werror would stop it.
        flags = ["--start-no-unused-arguments", *flags, "--end-no-unused-arguments"]
    print(shlex.join(flags))


def target(arch: str) -> Target:
    name = HSA_PREFIX.sub("", arch.strip())
    if not re.fullmatch(r"sm_\d+[af]?(\+ptx\d+)?|gfx[\w-]+(:.*)?", name):
        raise argparse.ArgumentTypeError(
            f"'{arch}' is not a chip such as sm_90, sm_90+ptx80, gfx942 or gfx90a:xnack+"
        )
    parsed = Target.parse(arch.strip())
    if not re.fullmatch(r"[^:]+(:sramecc[+-])?(:xnack[+-])?", parsed.id):
        raise argparse.ArgumentTypeError(
            f"'{arch}' is not a target ID, which sets sramecc and xnack at most once "
            "each, as in gfx942:sramecc+:xnack-"
        )
    return parsed


def threads(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise argparse.ArgumentTypeError(f"'{text}' is not from 1 to 1024")
    return int(text)


def make_parser(version: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gpufix", description=__doc__)
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_compiling(name: str, summary: str) -> argparse.ArgumentParser:
        inputs = (
            "IN is LLVM IR as text or bitcode, an archive of bitcode, MLIR with a "
            "lowered gpu.module, - for one of those on standard input, or a .cu or "
            ".hip file. IR that was made for a CPU needs --options kernel=NAME. Flags "
            "for clang follow --; those given with -mllvm apply to IR too."
        )
        new = commands.add_parser(
            name, help=summary, description=summary, epilog=inputs
        )
        new.add_argument(
            "--arch",
            required=True,
            type=target,
            metavar="CHIP",
            help="such as sm_90, sm_90+ptx80, gfx942 or gfx90a:xnack+",
        )
        new.add_argument(
            "-O",
            dest="level",
            type=int,
            choices=range(4),
            default=3,
            help="the optimization level; 3 by default",
        )
        new.add_argument(
            "--options",
            action="append",
            default=[],
            help="the plugin's options, as in 'assume-noalias;dynamic-shared'",
        )
        new.add_argument(
            "--code-object-version",
            type=int,
            choices=[4, 5, 6],
            help="for AMD; 6 needs ROCm 6.3. By default the IR's, or else LLVM's",
        )
        return new

    command = add_compiling("compile", "link files and compile them with the plugin")
    command.set_defaults(run=run_compile)
    command.add_argument("inputs", nargs="+", metavar="IN")
    command.add_argument(
        "-o",
        dest="output",
        required=True,
        type=Path,
        metavar="OUT",
        help="a file, whose ending chooses the form, or - for standard output",
    )
    command.add_argument(
        "--emit",
        choices=sorted({ending[1:] for ending in NVIDIA_OUTPUTS + AMD_OUTPUTS}),
        help="the form, whatever the ending; with -o -, ptx or hsaco by default",
    )

    command = add_compiling(
        "report", "show what each kernel uses, beside stock and nvcc"
    )
    command.set_defaults(run=run_report)
    command.add_argument("inputs", nargs="+", metavar="IN")
    command.add_argument("--json", action="store_true", help="print JSON")
    command.add_argument(
        "--nvcc",
        action=argparse.BooleanOptionalAction,
        help="compare source with nvcc too; by default, unless -nogpuinc is given",
    )
    command.add_argument(
        "--workgroup-size",
        type=threads,
        default=256,
        metavar="THREADS",
        help="for the occupancy of NVIDIA kernels that state none; 256 by default",
    )

    command = commands.add_parser("flags", help="print the flags that load the plugin")
    command.set_defaults(run=run_flags)
    command.add_argument("compiler", choices=["clang", "flang"])
    link = command.add_mutually_exclusive_group()
    link.add_argument("--lto", action="store_true", help="also in full LTO with lld")
    link.add_argument("--offload", action="store_true", help="also in the device link")
    command.add_argument(
        "--arch",
        type=target,
        default="gfx942",
        metavar="CHIP",
        help="with --offload, a chip of the vendor whose link is meant; AMD by default",
    )
    return parser


def main(plugin: Path, version: str) -> int:
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    given = argparse.Namespace(plugin=plugin, clang_flags=words[end + 1 :])
    args = make_parser(version).parse_args(words[:end], given)
    try:
        if not plugin.is_file():
            raise Failure(f"{plugin} is missing; build or install gpufix again")
        args.run(args)
        sys.stdout.flush()
    except Failure as error:
        show_error(error)
        return 1
    except BrokenPipeError:
        os._exit(128 + signal.SIGPIPE)
    except OSError as error:
        show_error(f"cannot print: {error.strerror}")
        os._exit(1)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0
