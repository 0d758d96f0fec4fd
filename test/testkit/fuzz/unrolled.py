"""Unrolled code whose values wait in registers: indices and selects."""

from random import Random

from .builder import Function


def check_bounds(f: Function, random: Random) -> None:
    """The bound is near the sums, or anywhere. The sums may end the range."""
    sign, flag = random.choice([("s", "nsw"), ("u", "nuw")])
    lowest = -(2**31) if sign == "s" else 0
    start = lowest + random.choice([0, 2**31 - 16, 2**32 - 48])
    base = f.let(f"add i32 {f.let(f'and i32 {f.checksum}, 31')}, {start}")
    f.mix("1")
    distance = f.let(f"ashr i32 {f.checksum}, {random.choice([0, 26, 26])}")
    bound = f.let(f"add i32 {base}, {distance}")
    for offset in random.sample(range(17), random.randint(4, 8)):
        index = f.let(f"add {flag} i32 {base}, {offset}")
        left, right = random.sample([index, bound], 2)
        predicate = sign + random.choice(["lt", "le", "gt", "ge"])
        with f.when(f.let(f"icmp {predicate} i32 {left}, {right}")):
            f.mix(str(offset))


def merge_indices(f: Function, random: Random) -> None:
    """Reads `%in` at an index that both arms of a branch compute, mostly alike."""
    base = f.let(f"and i32 {f.checksum}, 15")
    arms, join = [f.fresh("arm"), f.fresh("arm")], f.fresh("join")
    f.do(
        f"br i1 {f.let(f'icmp ult i32 {base}, 8')}, label %{arms[0]}, label %{arms[1]}"
    )
    incoming = []
    for arm in arms:
        f.start(arm)
        total = f.let(f"add nuw nsw i32 {base}, {random.choice([7, 7, 7, 9])}")
        incoming.append(f"[{f.let(f'zext i32 {total} to i64')}, %{arm}]")
        f.do(f"br label %{join}")
    f.start(join)
    index = f.let(f"phi i64 {', '.join(incoming)}")
    address = f.let(f"getelementptr inbounds i32, ptr %in, i64 {index}")
    f.mix(f.let(f"load i32, ptr {address}, align 4"))


def wait_with_selects(f: Function, random: Random) -> None:
    """Selects in several blocks, which only a later block uses."""
    selects = []
    for _ in range(random.randint(6, 12)):
        early = f.let(f"xor i32 {f.checksum}, 5")
        f.mix("1")
        late = f.let(f"lshr i32 {f.checksum}, 1")
        is_less = f.let(f"icmp ult i32 {early}, {late}")
        selects.append(f.let(f"select i1 {is_less}, i32 {early}, i32 {late}"))
        with f.when(is_less):
            f.mix(f.let("load volatile i32, ptr %in, align 4"))
    for each in selects:
        f.mix(each)


def carry_selects(f: Function, random: Random) -> None:
    """A loop's selects may keep an old value, mostly on conditions from before it."""

    def draw_condition() -> str:
        bit = f.let(f"and i32 {f.checksum}, {1 << random.randrange(8)}")
        return f.let(f"freeze i1 {f.let(f'icmp eq i32 {bit}, 0')}")

    conditions = [draw_condition() for _ in range(random.randint(1, 3))]
    trips = f.let("load volatile i32, ptr %in, align 4")
    trips = f.let(f"and i32 {trips}, 7")
    before, phi_line, old = f.block, len(f.lines) + 2, f.fresh()
    with f.loop(trips):
        new = old
        for fixed in conditions:
            condition = fixed if random.random() < 0.9 else draw_condition()
            left, right = random.sample([new, f.checksum], 2)
            new = f.let(f"select i1 {condition}, i32 {left}, i32 {right}")
            if random.random() < 0.1:
                f.mix(new)
        f.mix(new)
        latch = f.block
    f.lines.insert(phi_line, f"  {old} = phi i32 [5, %{before}], [{new}, %{latch}]")


def add_statement(f: Function, random: Random) -> None:
    with f.loop(f.let("add i32 %one, 1")):
        random.choice([check_bounds, merge_indices, wait_with_selects, carry_selects])(
            f, random
        )
