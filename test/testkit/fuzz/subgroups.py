"""Ballots, shuffles and reductions under random control flow.

The checksum lives in a slot, so that any block may jump to any other.
"""

from dataclasses import dataclass, field
from random import Random

from .builder import GENERIC, Function
from .kernels import BLOCKS, PIPELINES, WORKGROUPS, Trial

CHIPS = [("sm_70", 32), ("sm_80", 32), ("gfx942", 64), ("gfx1100", 32)]
TYPES = {"i32": "i32", "i64": "i64", "f32": "float", "f64": "double"}
OPERATIONS = ["add", "min", "max"]
HELPERS = 3
MAX_DEPTH = 3
DECLARATIONS = [
    "declare i32 @__gpufix_thread_id(i32)",
    "declare i32 @__gpufix_workgroup_id(i32)",
    "declare i32 @__gpufix_lane_id()",
    "declare i64 @__gpufix_ballot(i32)",
    *(f"declare {t} @__gpufix_shuffle_{s}({t}, i32)" for s, t in TYPES.items()),
    *(
        f"declare {t} @__gpufix_reduce_{operation}_{s}({t})"
        for s, t in TYPES.items()
        for operation in OPERATIONS
    ),
]


@dataclass
class LaneCode:
    """Code for a function that has `%x`, `%thread`, `%group` and the slot `%sum`."""

    f: Function
    random: Random
    callees: list[str]
    # Where a jump may go: the function's end, and each open loop's step and end.
    exits: list[str] = field(default_factory=lambda: ["end"])

    def load(self) -> str:
        return self.f.let("load i32, ptr %sum")

    def mix(self, value: str) -> None:
        self.f.checksum = self.load()
        self.f.mix(value)
        self.f.do(f"store i32 {self.f.checksum}, ptr %sum")

    def enter(self, label: str) -> None:
        self.f.do(f"br label %{label}")
        self.f.start(label)

    def number(self, limit: int) -> str:
        """It differs by lane, by subgroup, or only by workgroup."""
        f = self.f
        source = self.random.choice(["%group", "%thread", "%x", self.load()])
        shifted = f.let(f"lshr i32 {source}, {self.random.choice([0, 0, 2, 5, 6])}")
        return f.let(f"urem i32 {shifted}, {limit}")

    def condition(self) -> str:
        if self.random.random() < 0.25:
            bound = self.random.choice([1, 19, 32, 33, 64])
            test = self.random.choice(["ult", "ugt", "sge"])
            return self.f.let(f"icmp {test} i32 %x, {bound}")
        number = self.number(self.random.choice([2, 3, 7]))
        return self.f.let(f"icmp {self.random.choice(['eq', 'ne'])} i32 {number}, 0")

    def branch(self, taken: str, other: str) -> None:
        """Joins up to three conditions, as `&&` and `||` do."""
        for _ in range(self.random.choice([0, 0, 1, 2])):
            rest, early = self.f.fresh("test"), self.random.choice([taken, other])
            self.f.do(f"br i1 {self.condition()}, label %{early}, label %{rest}")
            self.f.start(rest)
        self.f.do(f"br i1 {self.condition()}, label %{taken}, label %{other}")

    def collective(self) -> None:
        f, random = self.f, self.random
        suffix, kind = random.choice(list(TYPES.items()))
        word, bits = self.load(), int(suffix[1:])
        if suffix[0] == "f":
            value = f.let(f"fmul {kind} {f.let(f'sitofp i32 {word} to {kind}')}, 0.75")
        else:
            value = f.let(f"mul {kind} {f.resize(word, 32, bits)}, -1640531527")
        name = random.choice(["ballot", "shuffle", "shuffle", *OPERATIONS, "add"])
        if name == "ballot":
            kind, bits = "i64", 64
            result = f.let(f"call i64 @__gpufix_ballot(i32 {self.number(3)})")
        elif name == "shuffle":
            own = f.let("call i32 @__gpufix_lane_id()")
            fixed = str(random.randrange(70))
            lane = random.choice([fixed, word, f.let(f"xor i32 {own}, {fixed}")])
            operands = f"{kind} {value}, i32 {lane}"
            result = f.let(f"call {kind} @__gpufix_shuffle_{suffix}({operands})")
        else:
            callee = f"@__gpufix_reduce_{name}_{suffix}"
            result = f.let(f"call {kind} {callee}({kind} {value})")
        result = f.let(f"bitcast {kind} {result} to i{bits}")
        self.mix(f.resize(result, bits, 32))
        if bits == 64:
            self.mix(f.resize(f.let(f"lshr i64 {result}, 32"), 64, 32))

    def choice(self, depth: int) -> None:
        f = self.f
        arms = [f.fresh("arm") for _ in range(self.random.randint(1, 3))]
        join = f.fresh("join")
        if len(arms) < 3:
            self.branch(*[*arms, join][:2])
        else:
            cases = " ".join(f"i32 {n}, label %{arms[n % 3]}" for n in range(4))
            f.do(f"switch i32 {self.number(5)}, label %{join} [{cases}]")
        for arm, following in zip(arms, [*arms[1:], join], strict=True):
            f.start(arm)
            self.statements(depth + 1)
            targets = [join, join, join, following, self.random.choice(self.exits)]
            f.do(f"br label %{self.random.choice(targets)}")
        f.start(join)

    def loop(self, depth: int) -> None:
        f = self.f
        header, body, step, end = (f.fresh("loop") for _ in range(4))
        counter = f.fresh("%trips")
        f.slots.append(f"  {counter} = alloca i32")
        trips = self.random.choice(["2", self.number(4), self.number(4)])
        f.do(f"store i32 {trips}, ptr {counter}")
        self.enter(header)
        left = f.let(f"load i32, ptr {counter}")
        f.do(f"br i1 {f.let(f'icmp sgt i32 {left}, 0')}, label %{body}, label %{end}")
        f.start(body)
        f.do(f"store i32 {f.let(f'sub i32 {left}, 1')}, ptr {counter}")
        self.exits += [step, end]
        self.statements(depth + 1)
        if self.random.random() < 0.3:
            # LLVM can tell that this is the last trip.
            last = f.fresh("last")
            self.branch(last, step)
            f.start(last)
            self.collective()
            f.do(f"store i32 0, ptr {counter}")
        del self.exits[-2:]
        self.enter(step)
        f.do(f"br label %{header}")
        f.start(end)

    def call(self, callee: str, depth: str = "1") -> None:
        operands = f"i32 {self.load()}, i32 %x, i32 %thread, i32 %group, i32 {depth}"
        self.mix(self.f.let(f"call i32 {callee}({operands})"))

    def statements(self, depth: int) -> None:
        for _ in range(self.random.randint(1, 2) if depth else 3):
            roll = self.random.random()
            if roll < 0.3 and depth < MAX_DEPTH:
                self.choice(depth)
            elif roll < 0.45 and depth < MAX_DEPTH:
                self.loop(depth)
            elif roll < 0.55 and self.callees:
                one, other = self.random.choices(self.callees, k=2)
                if self.random.random() < 0.2:
                    test = self.condition()
                    one = self.f.let(f"select i1 {test}, ptr {one}, ptr {other}")
                self.call(one)
            elif roll < 0.65:
                self.mix("%thread")
            else:
                self.collective()


def make_helper(name: str, random: Random) -> str:
    linkage = random.choice(["internal", "internal", "linkonce_odr", ""])
    inlining = random.choice(["noinline", "noinline optnone", ""])
    parameters = "i32 %seed, i32 %x, i32 %thread, i32 %group, i32 %depth"
    f = Function(f"define {linkage} i32 {name}({parameters}) {inlining}", "", GENERIC)
    f.slots += ["  %sum = alloca i32", "  store i32 %seed, ptr %sum"]
    code = LaneCode(f, random, [])
    code.statements(MAX_DEPTH - 1)
    if random.random() < 0.3:
        deeper = f.let(f"icmp ult i32 {code.number(2)}, %depth")
        f.do(f"br i1 {deeper}, label %deeper, label %end")
        f.start("deeper")
        code.call(name, f.let("sub i32 %depth, 1"))
    code.enter("end")
    code.collective()
    f.do(f"ret i32 {code.load()}")
    return str(f)


def make_kernel(
    name: str, random: Random, block: tuple[int, int, int], callees: list[str]
) -> str:
    shape = ",".join(map(str, block))
    stated = f'"gpufix.workgroup-size"="{shape}"' if random.random() < 0.6 else ""
    f = Function(f'define void @{name}(ptr %out) "gpufix.kernel" {stated}', "", GENERIC)
    f.do("%group = call i32 @__gpufix_workgroup_id(i32 0)")
    f.do("%x = call i32 @__gpufix_thread_id(i32 0)")
    index = "%group"
    for dim in (2, 1, 0):
        own = f.let(f"call i32 @__gpufix_thread_id(i32 {dim})")
        index = f.let(f"add i32 {f.let(f'mul i32 {index}, {block[dim]}')}, {own}")
    f.do(f"%thread = add i32 {index}, 0")
    f.slots += ["  %sum = alloca i32", "  store i32 1, ptr %sum"]
    code = LaneCode(f, random, callees)
    code.mix("%thread")
    code.statements(0)
    code.enter("end")
    if random.random() < 0.3:
        code.collective()
    place = f.let("getelementptr i32, ptr %out, i32 %thread")
    f.do(f"store i32 {code.load()}, ptr {place}")
    f.do("ret void")
    return str(f)


def make_subgroup_trial(seed: int, count: int) -> Trial:
    random = Random(seed)
    arch, width = CHIPS[seed % len(CHIPS)]
    block = random.choice(BLOCKS)
    helpers = [f"@helper{number}" for number in range(HELPERS)]
    names = [f"k{number}" for number in range(count)]
    parts = [*DECLARATIONS, *(make_helper(name, random) for name in helpers)]
    parts += [make_kernel(n, Random(f"{seed} {n}"), block, helpers) for n in names]
    threads = WORKGROUPS * block[0] * block[1] * block[2]
    arguments = ["--grid", str(WORKGROUPS), "--block", ",".join(map(str, block))]
    arguments += ["--wave", str(width), "--arg", f"buffer=i32:{threads}"]
    pipelines = random.choice([*PIPELINES, ["default<O3>"]])
    text = "\n\n".join(parts) + "\n"
    return Trial(text, names, [], "auto", arch, [f"arch={arch}"], pipelines, arguments)
