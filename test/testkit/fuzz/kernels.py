"""Turns a seed into a module of race-free kernels, and a way to compile it."""

from dataclasses import dataclass
from random import Random

from ..llvm_versions import llvm_has, llvm_major
from . import descriptors, float_adds, phases, spaces, unrolled
from .blocks import SCRATCH_WORDS, BlockCode
from .builder import CONSTANT, GENERIC, PRIVATE, Function, Region, pointer_type
from .counters import TABLE, crowded_loops
from .phases import Buffer, PhaseCode, Routine, State, make_buffers, shared_slot, whole
from .private import Helper, PrivateCode
from .slots import SlotCode
from .staging import StagingCode, declare_stage
from .tiles import DECLARATIONS, INPUT_BYTES, Launch, TileCode

WORKGROUPS = 2
PARAMETER_WORDS = 40
# In `%out`, the threads' scratch areas follow the room for their results.
RESULT_WORDS = 512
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
OPTIONS = ["dynamic-shared=all", "assume-noalias", "assume-align=16"]
OPTIONS += ["assume-byte-counts"]
FORM_COPIES = ["auto", "auto", "always", "always", "always", "never"]
BINDINGS = {"%p": 1, "%in": 4, "%mail": 5, "%out": 30}
MARKERS = f"""
declare ptr @__gpufix_binding(i32, i64, i32)
declare i32 @__gpufix_constant(i32)
define internal ptr @input() noinline #0 {{
  %p = call ptr @__gpufix_binding(i32 {BINDINGS["%in"]}, i64 0, i32 1)
  ret ptr %p
}}
define i32 @one() #0 {{
  %x = call i32 @__gpufix_constant(i32 1)
  ret i32 %x
}}"""
# The first is new in LLVM 22.
SIZE_READS = [
    "call i32 @llvm.nvvm.read.ptx.sreg.dynamic_smem_size()",
    'call i32 asm "mov.u32 $0, %dynamic_smem_size;", "=r"()',
]


@dataclass(frozen=True)
class Trial:
    text: str
    kernels: list[str]
    # Those whose only copies to shared memory are plain loads and stores.
    staging_kernels: list[str]
    form_copies: str
    arch: str
    options: list[str]
    pipelines: list[str]
    # For gpufix-sim.
    arguments: list[str]


@dataclass(frozen=True)
class Module:
    """What all kernels of a module have in common."""

    launch: Launch
    # How the pointers arrive: "parameters", "struct" or "bindings".
    interface: str
    buffers: list[Buffer]
    routines: list[Routine]

    @property
    def stack_space(self) -> int:
        return PRIVATE if self.launch.dialect == "amdgpu" else GENERIC

    @property
    def device_scope(self) -> str:
        return "device" if self.launch.dialect == "nvptx" else "agent"

    def mix_dynamic_size(self, f: Function, random: Random) -> None:
        if self.launch.dialect == "nvptx" and random.random() < 0.4:
            f.mix(f.let(random.choice(SIZE_READS[llvm_major() < 22 :])))


def add_routine(module: Module, random: Random) -> str:
    name = f"@routine{len(module.routines)}"
    parameters = "ptr %in, i32 %one, i32 %thread, i32 %group, i32 %seed"
    linkage = random.choice(["internal", "internal", "linkonce_odr", ""])
    inlining = random.choice(["noinline", "noinline", ""])
    header = f"define {linkage} i32 {name}({parameters}) {inlining} #0"
    f = Function(header, "%seed", module.stack_space)
    buffers, callees = random.sample(module.buffers, 2), module.routines[-1:]
    objects = frozenset(each.base.name for each in buffers)
    code = PhaseCode(f, random, module.launch.threads, buffers, callees, depth=1)
    code.statements(random.randint(1, 3))
    module.mix_dynamic_size(f, random)
    f.do(f"ret i32 {f.checksum}")
    objects = objects.union(*(each.objects for each in callees))
    code.state.defined &= objects
    module.routines.append(Routine(name, objects, code.state))
    return str(f)


def start_kernel(
    name: str, random: Random, module: Module
) -> tuple[Function, Region, bool]:
    """Defines `%one`, `%in`, `%mail`, `%out`, and `%p`, which may be an SSA value."""
    on_amd = module.launch.dialect == "amdgpu"
    in_memory = (
        "ptr addrspace(4) byref({}) align {}" if on_amd else "ptr byval({}) align {}"
    )
    space = CONSTANT if on_amd else GENERIC
    array = f"[{PARAMETER_WORDS} x i32]"
    by_value = random.random() < 0.25
    writable = random.random() < 0.3 and (by_value or not on_amd)
    declared = f"i32 %one, {array if by_value else in_memory.format(array, 4)} %p, "
    pointers, struct = ["%in", "%mail", "%out"], "{ptr, ptr, ptr}"
    lines = []
    if module.interface == "parameters":
        declared += "ptr align 16 %in, ptr %mail, ptr %out"
    elif module.interface == "bindings":
        declared, space, by_value, writable = "", GENERIC, False, False
        calls = {
            each: f"ptr @__gpufix_binding(i32 {number}, i64 0, i32 {int(each in ('%p', '%in'))})"
            for each, number in BINDINGS.items()
        }
        calls["%in"] = random.choice([calls["%in"], "ptr @input()"])
        calls["%one"] = random.choice(["i32 @__gpufix_constant(i32 1)", "i32 @one()"])
        lines = [f"{each} = call {call}" for each, call in calls.items()]
        random.shuffle(lines)
    elif random.random() < 0.3:
        declared += f"{struct} %s"
        lines = [f"{p} = extractvalue {struct} %s, {n}" for n, p in enumerate(pointers)]
    else:
        declared += f"{in_memory.format(struct, 8)} %s"
        for n, p in enumerate(pointers):
            lines.append(
                f"{p}.at = getelementptr ptr, {pointer_type(space)} %s, i32 {n}"
            )
            lines.append(f"{p} = load ptr, {pointer_type(space)} {p}.at")

    shape = ",".join(map(str, module.launch.block))
    stated = f'"gpufix.workgroup-size"="{shape}"' if random.random() < 0.75 else ""
    header = f'define void @{name}({declared}) "gpufix.kernel" {stated} #0'
    f = Function(header, "0", module.stack_space)
    for line in lines:
        f.do(line)
    return f, Region("%p", space, PARAMETER_WORDS, writable), by_value


def add_phases(f: Function, random: Random, module: Module, result: Region) -> None:
    """Threads also hand each other values through the workgroup's part of `%mail`."""
    threads = module.launch.threads
    buffers = random.sample(module.buffers, random.randint(2, 5))
    if module.launch.dialect == "neutral":
        buffers += [shared_slot(f, random, threads) for _ in range(random.randrange(3))]
    start = f.let(f"mul i32 %group, {threads + 1}")
    mail = f.part(Region("%mail", GENERIC, 0), start, threads + 1)
    buffers += [whole(mail, 4, is_shared=False)] * random.randrange(3)
    code = PhaseCode(f, random, threads, buffers, module.routines, State({mail.name}))
    if random.random() < 0.4:
        code.turns()
    for is_divergent in (False, True):
        code.statements(random.randint(2, 5))
        if random.random() < 0.25:
            with f.when(code.divergent() if is_divergent else code.uniform()):
                f.do(f"store i32 {f.checksum}, {result}, align 4")
                f.do("ret void")
                f.start(f.fresh("dead"))
            code.is_divergent = is_divergent
    code.statements(random.randint(1, 2))
    code.read()
    module.mix_dynamic_size(f, random)


def make_kernel(name: str, random: Random, module: Module, stages: bool) -> str:
    launch = module.launch
    f, parameter, by_value = start_kernel(name, random, module)
    thread = "0"
    for dim in (2, 1, 0):
        rows = f.let(f"mul i32 {thread}, {launch.block[dim]}")
        thread = f.let(
            f"add i32 {rows}, {f.let(f'call i32 @__gpufix_thread_id(i32 {dim})')}"
        )
    f.do(f"%thread = add i32 {thread}, 0")
    f.do("%group = call i32 @__gpufix_workgroup_id(i32 0)")
    index = f.let(f"add i32 {f.let(f'mul i32 %group, {launch.threads}')}, {thread}")
    result = f.part(Region("%out", GENERIC, 0), index, 1)
    f.mix(index)
    f.mix(str(random.getrandbits(31)))

    helpers: dict[str, tuple[Helper, Function]] = {}
    private = PrivateCode(f, random, [], helpers, name)
    slots = SlotCode(f, random, name)
    if by_value:
        parameter = private.spill(parameter)
    if random.random() < 0.25:
        slots.read_indirectly(slots.written_fields(parameter), private)
    else:
        private.regions.append(parameter)
    if not private.regions or random.random() < 0.3:
        private.regions.append(Region("%in", GENERIC, PARAMETER_WORDS))
    private.statements(random.randint(1, 6))
    if random.random() < 0.3:
        descriptors.read_element(f, random)
    slots.statements(random.choice([0, 0, 1, 2]))
    scratch = f.part(Region("%out", GENERIC, 0), RESULT_WORDS, 0)
    scratch = f.part(scratch, f.let(f"mul i32 {index}, {SCRATCH_WORDS}"), SCRATCH_WORDS)
    if random.random() < 0.35:
        BlockCode(f, random, scratch).statements(random.randint(1, 3))
    if stages:
        StagingCode(f, random, launch.threads, scratch).phase()
    if not stages and random.random() < 0.6:
        TileCode(f, random, launch, thread).phase()
    if not stages and random.random() < 0.85:
        add_phases(f, random, module, result)
    for region in private.regions:
        private.load(private.part(region, 1))
    if random.random() < 0.1:
        crowded_loops(f, random, Region("%in", GENERIC, PARAMETER_WORDS))
    if random.random() < 0.25:
        unrolled.add_statement(f, random)
    if random.random() < 0.3:
        spaces.read_hidden(f, random, private.regions)
    if random.random() < 0.2:
        float_adds.add_floats(f, random, index, scratch, module.device_scope)

    f.do(f"store i32 {f.checksum}, {result}, align 4")
    f.do("ret void")
    bodies = [str(body) for _, body in helpers.values()]
    return "\n\n".join([*bodies, *slots.definitions, str(f)])


def kernel_arguments(module: Module) -> list[str]:
    threads = module.launch.threads
    table = f"i32:{PARAMETER_WORDS}"
    counts = [INPUT_BYTES // 4, WORKGROUPS * (threads + 1)]
    counts += [RESULT_WORDS + WORKGROUPS * threads * SCRATCH_WORDS]
    buffers = [f"buffer=i32:{count}" for count in counts]
    if module.interface == "bindings":
        return [f"buffer={table}", *buffers, "i32=9", "i32=1"]
    if module.interface == "struct":
        fields = [f"buffer@{8 * n}=i32:{count}" for n, count in enumerate(counts)]
        buffers = ["value=i64:3", *fields]
    return ["i32=1", f"value={table}", *buffers]


def make_trial(seed: int, count: int) -> Trial:
    """A kernel depends on the seed and its number alone, not on `count`."""
    random = Random(seed)
    arch, wave = random.choice([row for row in CHIPS if llvm_has(row[0])])
    vendor = "nvptx" if arch.startswith("sm_") else "amdgpu"
    launch = Launch(random.choice(BLOCKS), wave, random.choice(["neutral", vendor]))
    buffers, variables = make_buffers(random, launch.threads)
    interface = random.choice(["parameters", "parameters", "struct", "bindings"])
    module = Module(launch, interface, buffers, [])
    names = [f"k{number}" for number in range(count)]
    staging = names[1::3]

    triple = TRIPLES.get(launch.dialect)
    features = f'"target-features"="+wavefrontsize{wave}"' if vendor == "amdgpu" else ""
    text = "\n\n".join(
        [
            f'target triple = "{triple}"' if triple else "",
            DECLARATIONS,
            declare_stage(launch.threads),
            variables,
            phases.HELPERS,
            descriptors.HELPERS,
            spaces.HELPERS,
            float_adds.declare_adds(module.device_scope),
            TABLE,
            MARKERS if interface == "bindings" else "",
            *(add_routine(module, random) for _ in range(3)),
            *(
                make_kernel(name, Random(f"{seed} {name}"), module, name in staging)
                for name in names
            ),
            f"attributes #0 = {{ nounwind {features} }}\n",
        ]
    )
    arguments = ["--seed", str(seed), "--grid", str(WORKGROUPS)]
    arguments += ["--block", ",".join(map(str, launch.block))]
    arguments += ["--shared", str(4 * launch.threads)]
    for each in kernel_arguments(module):
        arguments += ["--arg", each]
    options = [f"arch={arch}", *(each for each in OPTIONS if random.random() < 0.6)]
    pipelines, form_copies = random.choice(PIPELINES), random.choice(FORM_COPIES)
    options.append(f"form-copies={form_copies}")
    return Trial(text, names, staging, form_copies, arch, options, pipelines, arguments)
