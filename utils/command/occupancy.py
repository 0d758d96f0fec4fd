"""How many warps of a kernel an NVIDIA multiprocessor holds at once."""

from typing import NamedTuple

from .backend import Kernel

WARP = 32
# Each quarter of a multiprocessor has its own registers, given out in units.
QUARTER_REGISTERS, REGISTER_UNIT = 16384, 256


class Multiprocessor(NamedTuple):
    warps: int
    workgroups: int
    shared_kib: int
    # What the driver takes from each workgroup, and the unit of allocation.
    shared_reserved: int = 1024
    shared_unit: int = 128


CHIPS = {
    "sm_70": Multiprocessor(64, 32, 96, 0, 256),
    "sm_72": Multiprocessor(64, 32, 96, 0, 256),
    "sm_75": Multiprocessor(32, 16, 64, 0, 256),
    "sm_80": Multiprocessor(64, 32, 164),
    "sm_86": Multiprocessor(48, 16, 100),
    "sm_87": Multiprocessor(48, 16, 164),
    "sm_88": Multiprocessor(48, 16, 100),
    "sm_89": Multiprocessor(48, 24, 100),
    "sm_90": Multiprocessor(64, 32, 228),
    "sm_100": Multiprocessor(64, 32, 228),
    "sm_101": Multiprocessor(48, 24, 228),
    "sm_103": Multiprocessor(64, 32, 228),
    "sm_110": Multiprocessor(48, 24, 228),
    "sm_120": Multiprocessor(48, 24, 100),
    "sm_121": Multiprocessor(48, 24, 100),
}


def round_up(number: int, unit: int) -> int:
    return max(number + -number % unit, unit)


def resident_warps(chip: str, kernel: Kernel, threads: int) -> int | None:
    limits = CHIPS.get(chip.rstrip("af"))
    if not limits:
        return None
    warps = round_up(threads, WARP) // WARP
    registers = round_up(kernel.registers * WARP, REGISTER_UNIT)
    shared = round_up(kernel.shared + limits.shared_reserved, limits.shared_unit)
    return warps * min(
        limits.workgroups,
        limits.warps // warps,
        QUARTER_REGISTERS // registers * 4 // warps,
        limits.shared_kib * 1024 // shared,
    )
