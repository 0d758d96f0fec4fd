import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import lit.formats

# gpufix-lit lets lit find the package.
from testkit.paths import python_with

root, build, llvm = map(Path, (config.project_root, config.build_root, config.llvm_bin))

config.name = "gpufix"
config.test_format = lit.formats.ShTest(execute_external=False)
if config.llvm_major < 22:
    from testkit.older_llvm import RespelledTest

    config.test_format = RespelledTest()
config.suffixes = [".c", ".cpp", ".cu", ".f90", ".hip", ".ll", ".mlir", ".rs", ".test"]
config.excludes = ["Inputs", "standin", "testkit"]
config.test_source_root = str(root / "test")
config.test_exec_root = str(build / "test")
config.environment["PATH"] = os.pathsep.join(
    # conda keeps FileCheck and its kin in libexec.
    [
        str(build / "bin"),
        str(llvm),
        str(llvm.parent / "libexec/llvm"),
        os.environ["PATH"],
    ]
)
config.environment["PYTHONPATH"] = f"{root}/test{os.pathsep}{root}/utils"
config.environment["LLVM_BIN"] = str(llvm)
config.environment["GPUFIX_BUILD_DIR"] = str(build)
config.environment["LLVM_DISABLE_SYMBOLIZATION"] = "1"
if config.sanitizer_runtime:
    config.available_features.add("sanitized")
    config.environment["LD_PRELOAD"] = config.sanitizer_runtime
    # LLVM's tools leave memory to the end of the process, and libLLVM does not
    # unpoison what its allocators' inline halves poison. An abort cannot be
    # taken for an expected error.
    config.environment["ASAN_OPTIONS"] = (
        "detect_leaks=0:allow_user_poisoning=0:abort_on_error=1"
    )
    config.environment["UBSAN_OPTIONS"] = "abort_on_error=1"

cuda = Path(
    os.environ.get("CUDA_PATH") or os.environ.get("CUDA_HOME") or "/usr/local/cuda"
)
mlir16 = Path("/usr/lib/llvm-16/bin")
# No later LLVM's is packaged.
openmp = Path("/usr/lib/llvm-19/lib")


def can_start(sanitizer):
    """Whether clang has this sanitizer, and the kernel lets it run."""
    program = build / f"test/probe-{sanitizer}-{os.getpid()}"
    clang = [llvm / "clang", f"-fsanitize={sanitizer}", "-xc", "-", "-o", program]
    works = all(
        subprocess.run(
            command, input=b"int main(void) {}", capture_output=True, check=False
        ).returncode
        == 0
        for command in (clang, [program])
    )
    program.unlink(missing_ok=True)
    return works


def has_header(name):
    """A clang with its own sysroot does not see the system's."""
    source = f"#if !__has_include(<{name}>)\n#error\n#endif".encode()
    command = [llvm / "clang", "-E", "-"]
    done = subprocess.run(command, input=source, capture_output=True, check=False)
    return done.returncode == 0


def rust_llvm():
    """The major version of rustc's LLVM, or None without a rustc that runs."""
    said = subprocess.getoutput("rustc -vV")
    found = re.search(r"LLVM version: (\d+)", said)
    return int(found[1]) if found else None


llvmlite_python = python_with("numpy", "llvmlite")
numpy_python = llvmlite_python or python_with("numpy")
features = {
    "ptxas": shutil.which("ptxas"),
    "cuda-headers": (cuda / "include/cuda.h").exists(),
    "hip-headers": has_header("hip/hip_runtime.h"),
    "libdevice": (cuda / "nvvm/libdevice/libdevice.10.bc").exists(),
    "ocml": Path("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode/ocml.bc").exists(),
    "flang": (llvm / "flang").exists(),
    "openmp-runtime": (openmp / "libomptarget.devicertl.a").exists(),
    "mlir": (llvm / "mlir-opt").exists(),
    "compiler-rt": any(llvm.parent.glob("lib/clang/*/lib/*/libclang_rt.builtins*.a")),
    "lsan": can_start("address"),
    "tsan": can_start("thread"),
    "numpy": numpy_python,
    "compile-library": (build / "lib/libgpufix_compile.so").exists(),
    "llvmlite": llvmlite_python,
    "mlir-16": (mlir16 / "mlir-opt").exists(),
}
config.available_features.update(f"llvm-{n}+" for n in range(20, config.llvm_major + 1))
config.available_features.update(name for name, found in features.items() if found)
# No LLVM reads a later one's IR.
features["rustc"] = rust_version = rust_llvm()
if rust_version and rust_version <= config.llvm_major:
    config.available_features.add("rustc")
# rustup's rustc looks for its toolchain through these.
for name in {"HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"} & os.environ.keys():
    config.environment[name] = os.environ[name]
# A build for another LLVM.
if other_build := lit_config.params.get("other_build"):
    config.available_features.add("other-build")
    config.environment["OTHER_BUILD"] = other_build
    config.substitutions.append(("%other_build", shlex.quote(other_build)))
missing = [name for name, found in features.items() if not found]
if missing and lit_config.params.get("require_all"):
    lit_config.fatal(f"these features are missing: {', '.join(missing)}")

plugin = build / "lib/libgpufix.so"
standin = build / "test/standin"
device = ["--offload-device-only", "-nogpuinc", "-nogpulib", f"-I{root}/test/Inputs"]
host = [
    f"-I{root}/runtime/include",
    f"-I{root}/test/Inputs",
    f"-L{build}/lib",
    f"-L{standin}",
    f"-Wl,-rpath,{build}/lib:{standin}",
    *filter(None, [config.sanitizer_runtime]),
]
runtime = [*host, "-lgpufix_rt"]
substitutions = {
    # opt with the plugin loaded.
    "%opt": ["opt", f"-load-pass-plugin={plugin}"],
    # Reads IR, and prints the assembly and a line of figures.
    "%backend": [root / "test/tool", "figures"],
    # %tool NAME runs a module of test/testkit.
    "%tool": [root / "test/tool"],
    # Compares runs before and after the plugin, in the simulator.
    "%agree": [root / "test/tool", "agree", plugin],
    # Device code only, with no vendor headers; add --offload-arch.
    "%cuda_path": [cuda],
    "%cuda": ["clang++", "-xcuda", "--cuda-feature=+ptx80", "-w", *device],
    "%hip": ["clang++", "-xhip", *device],
    "%with_plugin": [f"-fpass-plugin={plugin}"],
    # Flags for a host program that uses the runtime and a stand-in driver. The
    # HIP program is run with GPUFIX_BACKEND=hip, and hands its path to dlopen.
    "%with_runtime": [*runtime, "-lcuda"],
    "%with_hip_runtime": [*runtime, "-lamdhip64", "-Wl,--disable-new-dtags"],
    # Flags for a program that uses the compile library.
    "%with_compile": [*host, "-lgpufix_compile"],
    # Links OpenMP's host and device runtimes; add -nogpulib.
    "%openmp_runtime": [f"-L{openmp}", f"-Wl,-rpath,{openmp}", "-lomptarget.devicertl"],
    # It has llvmlite too, where that is a feature.
    "%numpy_python": [numpy_python],
    "%standin": [standin],
    "%plugin": [plugin],
    "%mlir16": [mlir16],
    "%root": [root],
    "%build": [build],
}
for name, words in substitutions.items():
    config.substitutions.append((name, shlex.join(map(str, words))))
