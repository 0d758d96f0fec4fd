"""Turns a seed into a module of race-free kernels, and a way to compile it."""

from dataclasses import dataclass
from random import Random

from builder import CONSTANT, GENERIC, PRIVATE, Function, Region
from private import Helper, PrivateCode
from tiles import DECLARATIONS, INPUT_BYTES, Launch, TileCode

WORKGROUPS = 2
PARAMETER_WORDS = 40
BLOCKS = [(64, 1, 1), (128, 1, 1), (96, 1, 1), (37, 1, 1), (200, 1, 1)]
BLOCKS += [(16, 8, 1), (32, 3, 1), (5, 7, 2), (8, 4, 4), (64, 2, 1)]
# With the wave size. gfx1030 is there in both.
CHIPS = [("sm_75", 32), ("sm_80", 32), ("sm_90+ptx80", 32), ("sm_90+ptx80", 32)]
CHIPS += [("gfx803", 64), ("gfx90a", 64), ("gfx942", 64), ("gfx950", 64)]
CHIPS += [("gfx1030", 32), ("gfx1030", 64), ("gfx1100", 32), ("gfx1250", 32)]
# Each entry is a list of runs of opt. Only the first of them lacks a target.
PIPELINES = [["gpufix"], ["default<O0>"], ["default<O2>"], ["gpufix", "gpufix"]]
PIPELINES += [["gpufix", "default<O3>"], ["gpufix-interface", "default<O3>"]]
TRIPLES = {"nvptx": "nvptx64-nvidia-cuda", "amdgpu": "amdgcn-amd-amdhsa"}


@dataclass(frozen=True)
class Trial:
    text: str
    kernels: list[str]
    arch: str
    pipelines: list[str]
    # For gpufix-sim.
    arguments: list[str]


def make_kernel(name: str, random: Random, launch: Launch) -> str:
    array = f"[{PARAMETER_WORDS} x i32]"
    on_amd = launch.dialect == "amdgpu"
    by_value = random.random() < 0.25
    writable = random.random() < 0.3 and (by_value or not on_amd)
    form = f"ptr addrspace(4) byref({array})" if on_amd else f"ptr byval({array})"
    declared = array if by_value else f"{form} align 4"
    shape = ",".join(map(str, launch.block))
    stated = f'"gpufix.workgroup-size"="{shape}"' if random.random() < 0.75 else ""
    header = (
        f"define void @{name}(i32 %one, {declared} %p, ptr align 16 %in, ptr %out) "
        f'"gpufix.kernel" {stated} #0'
    )
    f = Function(header, "0", PRIVATE if on_amd else GENERIC)

    thread = "0"
    for dim in (2, 1, 0):
        rows = f.let(f"mul i32 {thread}, {launch.block[dim]}")
        thread = f.let(
            f"add i32 {rows}, {f.let(f'call i32 @__gpufix_thread_id(i32 {dim})')}"
        )
    group = f.let("call i32 @__gpufix_workgroup_id(i32 0)")
    index = f.let(f"add i32 {f.let(f'mul i32 {group}, {launch.threads}')}, {thread}")
    f.mix(index)
    f.mix(str(random.getrandbits(31)))

    helpers: dict[str, tuple[Helper, Function]] = {}
    private = PrivateCode(f, random, [], helpers, name)
    parameter = Region("%p", CONSTANT if on_amd else GENERIC, PARAMETER_WORDS, writable)
    private.regions.append(private.spill(parameter) if by_value else parameter)
    if random.random() < 0.3:
        private.regions.append(Region("%in", GENERIC, PARAMETER_WORDS))
    private.statements(random.randint(1, 6))
    if random.random() < 0.5:
        TileCode(f, random, launch, thread).phase()
    for region in private.regions:
        private.load(private.part(region, 1))

    result = f.part(Region("%out", GENERIC, 0), index, 1)
    f.do(f"store i32 {f.checksum}, {result}, align 4")
    f.do("ret void")
    return "\n\n".join(
        str(each) for each in [*(body for _, body in helpers.values()), f]
    )


def make_trial(seed: int, count: int) -> Trial:
    """A kernel depends on the seed and its number alone, not on `count`."""
    random = Random(seed)
    arch, wave = random.choice(CHIPS)
    vendor = "nvptx" if arch.startswith("sm_") else "amdgpu"
    launch = Launch(random.choice(BLOCKS), wave, random.choice(["neutral", vendor]))
    names = [f"k{number}" for number in range(count)]

    triple = TRIPLES.get(launch.dialect)
    features = f'"target-features"="+wavefrontsize{wave}"' if vendor == "amdgpu" else ""
    text = "\n\n".join(
        [
            f'target triple = "{triple}"' if triple else "",
            DECLARATIONS,
            *(make_kernel(name, Random(f"{seed} {name}"), launch) for name in names),
            f"attributes #0 = {{ nounwind {features} }}\n",
        ]
    )
    arguments = ["--seed", str(seed), "--grid", str(WORKGROUPS)]
    arguments += ["--block", ",".join(map(str, launch.block))]
    for each in (
        "i32=1",
        f"value=i32:{PARAMETER_WORDS}",
        f"buffer=i32:{INPUT_BYTES // 4}",
        f"buffer=i32:{WORKGROUPS * launch.threads}",
    ):
        arguments += ["--arg", each]
    return Trial(text, names, arch, random.choice(PIPELINES), arguments)
