"""Atomic float adds, each to a place of the thread's own, with exact sums."""

from random import Random

from .builder import GLOBAL, Function, Region

TOTALS = Region("@totals", GLOBAL, 1024)


def add_to(place: str, kind: str, value: str, scope: str) -> str:
    return f'atomicrmw fadd {place}, {kind} {value} syncscope("{scope}") monotonic'


def declare_adds(scope: str) -> str:
    helpers = [
        f"""
define internal {kind} @unsafe_{kind}(ptr %at, {kind} %x) "amdgpu-unsafe-fp-atomics"="true" #0 {{
  %old = {add_to("ptr %at", kind, "%x", scope)}
  ret {kind} %old
}}"""
        for kind in ("float", "double")
    ]
    total = f"[{TOTALS.words} x i32] zeroinitializer, align 8"
    return f"{TOTALS.name} = addrspace(1) global {total}" + "".join(helpers)


def add_floats(
    f: Function, random: Random, index: str, out: Region, scope: str
) -> None:
    """`index` is the thread's number in the grid, and `out` its scratch area."""
    place = f.part(TOTALS, f.let(f"mul i32 {index}, 2"), 2)
    kind = random.choice(["float", "double"])
    if kind == "float" and random.random() < 0.4:
        place = out
    if random.random() < 0.5:
        place = f.cast(place)
    f.do(f"store {kind} 1.0, {place}")
    for _ in range(random.randint(1, 3)):
        value = f.let(f"uitofp i16 {f.resize(f.checksum, 32, 16)} to {kind}")
        if random.random() < 0.3:
            old = f.let(f"call {kind} @unsafe_{kind}({f.cast(place)}, {kind} {value})")
        else:
            old = f.let(add_to(str(place), kind, value, scope))
        f.mix(f.let(f"fptoui {kind} {old} to i32"))
    f.mix(f.let(f"fptoui {kind} {f.let(f'load {kind}, {place}')} to i32"))
