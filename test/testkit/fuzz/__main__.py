"""Run generated kernels in gpufix-sim before and after gpufix, and compare.

A seed gives one module of kernels. A module that fails is kept, and the command
that failed on it is printed.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from command.tools import LLVM_BIN

from ..paths import BUILD
from .kernels import Trial, make_trial
from .subgroups import make_subgroup_trial

KERNELS_PER_MODULE = 10


def commands(trial: Trial, folder: Path, build: Path, llc: bool) -> list[list[str]]:
    before = current = str(folder / "before.ll")
    steps = []
    for number, pipeline in enumerate(trial.pipelines):
        after = str(folder / f"after{number}.bc")
        plugin = [f"-load-pass-plugin={build}/lib/libgpufix.so"]
        passes = [f"-gpufix-options={';'.join(trial.options)}", f"-passes={pipeline}"]
        passes += [f"-pass-remarks-output={after}.yaml", "-pass-remarks-filter=gpufix"]
        steps.append([str(LLVM_BIN / "opt"), *plugin, *passes, current, "-o", after])
        current = after
    kernels = [word for name in trial.kernels for word in ("--kernel", name)]
    steps.append(
        [f"{build}/bin/gpufix-sim", before, current, *kernels, *trial.arguments]
    )
    if llc:
        chip, _, feature = trial.arch.partition("+")
        target = [f"-mcpu={chip}", *([f"-mattr=+{feature}"] if feature else [])]
        steps.append([str(LLVM_BIN / "llc"), *target, "-filetype=null", current])
    return steps


def rewrites(trial: Trial, folder: Path) -> Counter[str]:
    """For each remark on a rewrite, the number of kernels that have it."""
    text = "".join(path.read_text() for path in folder.glob("*.yaml"))
    found = re.findall(
        r"!Passed\nPass: +(\S+)\nName: +(\S+)\nFunction: +(k\d+)\n", text
    )
    made: Counter[str] = Counter()
    for source, name, kernel in set(found):
        is_formed = name == "DirectCopy" and kernel in trial.staging_kernels
        option = f" by form-copies={trial.form_copies}" if is_formed else ""
        made[f"{source} {name}{option}"] += 1
    return made


def check(
    make: Callable[[int, int], Trial], seed: int, count: int, build: Path, llc: bool
) -> Counter[str] | None:
    """The rewrites that were made, or None if the module fails."""
    trial = make(seed, count)
    folder = Path(tempfile.mkdtemp(prefix=f"gpufix-fuzz-{seed}-"))
    (folder / "before.ll").write_text(trial.text)
    for command in commands(trial, folder, build, llc):
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            said = [
                line
                for line in done.stderr.splitlines()
                if not line.startswith("warning")
            ]
            title = f"seed {seed}, {trial.arch}, {' then '.join(trial.pipelines)}"
            print(
                "\n  ".join([f"FAIL: {title}", shlex.join(command), *said[:5]]),
                flush=True,
            )
            return None
    made = rewrites(trial, folder)
    shutil.rmtree(folder)
    return made


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BUILD, help="the build folder")
    parser.add_argument("--kernels", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1, help="the first module's seed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--llc", action="store_true", help="also compile each result")
    parser.add_argument(
        "--subgroups", action="store_true", help="test the subgroup markers instead"
    )
    args = parser.parse_args()
    if args.kernels < 1 or args.jobs < 1:
        parser.error("--kernels and --jobs are at least 1")
    if not (args.build / "bin/gpufix-sim").exists():
        parser.error(
            f"{args.build} has no gpufix-sim; run utils/build, or give --build"
        )

    starts = range(0, args.kernels, KERNELS_PER_MODULE)
    counts = [min(KERNELS_PER_MODULE, args.kernels - start) for start in starts]
    make = make_subgroup_trial if args.subgroups else make_trial
    failed = 0
    made: Counter[str] = Counter()
    with ThreadPoolExecutor(args.jobs) as pool:
        runs = [
            pool.submit(check, make, seed, count, args.build.resolve(), args.llc)
            for seed, count in enumerate(counts, args.seed)
        ]
        for finished, run in enumerate(runs, 1):
            failed += run.result() is None
            made.update(run.result())
            if finished % 100 == 0:
                print(f"{finished} of {len(runs)} modules", file=sys.stderr)
    for name, kernels in sorted(made.items()):
        print(f"{name}: {kernels} kernels")
    print(f"{args.kernels} kernels in {len(counts)} modules; {failed} modules failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
