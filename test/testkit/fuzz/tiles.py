"""Random copies to a shared tile, each fenced by barriers and read back whole."""

from dataclasses import dataclass
from math import prod
from random import Random

from ..llvm_versions import llvm_has, llvm_major
from .builder import GLOBAL, SHARED, Function, Region

TILE_BYTES = 8192
INPUT_BYTES = 32768

DECLARATIONS = f"""
@tile = internal addrspace(3) global [{TILE_BYTES // 4} x i32] poison, align 16
declare i32 @__gpufix_thread_id(i32)
declare i32 @__gpufix_workgroup_id(i32)
declare void @__gpufix_barrier()
declare void @__gpufix_copy_async(ptr, ptr, i64, i32)
declare void @__gpufix_copy_tile(ptr, ptr, i64, i64, i64, i64, i32)
declare void @__gpufix_copy_commit()
declare void @__gpufix_copy_wait(i32)
"""


@dataclass(frozen=True)
class Launch:
    block: tuple[int, int, int]
    wave: int
    # "neutral", "nvptx" or "amdgpu": whose intrinsics the input may use.
    dialect: str

    @property
    def threads(self) -> int:
        return prod(self.block)


class TileCode:
    """Adds copies to a kernel whose `%in` is the input and whose `%one` is 1."""

    def __init__(
        self, f: Function, random: Random, launch: Launch, thread: str
    ) -> None:
        self.f, self.random, self.launch, self.thread = f, random, launch, thread
        self.tile = Region("@tile", SHARED, TILE_BYTES // 4)
        self.input = Region("%in", 0, INPUT_BYTES // 4)

    def phase(self) -> None:
        """The tile is filled first, so a byte too many shows like a byte too few."""
        copies = [self.tile_copy, self.tile_copy, self.thread_copy, self.thread_copy]
        vendors = {"nvptx": [self.cp_async], "amdgpu": [self.direct_load] * 2}
        self.each_word(store=True)
        self.random.choice(copies + vendors.get(self.launch.dialect, []))()
        self.f.do("call void @__gpufix_barrier()")
        if self.random.random() < 0.2:
            self.read_neighbours()
        self.each_word(store=False)

    def read_neighbours(self) -> None:
        """The base may be negative, so that its sums wrap if read as unsigned."""
        f, random = self.f, self.random
        lowest = random.choice([-40, 0, 900])
        base = f.let(f"add i32 {f.let(f'and i32 {f.checksum}, 63')}, {lowest}")
        for offset in random.sample(range(-lowest, 200 - lowest), 12):
            index = f.let(f"add i32 {base}, {offset}")
            wide = f.let(f"{random.choice(['sext', 'zext'])} i32 {index} to i64")
            word = f.let(f"getelementptr inbounds i32, {self.tile}, i64 {wide}")
            f.mix(f.let(f"load i32, {self.tile.type} {word}, align 4"))

    def each_word(self, store: bool) -> None:
        f, threads, words = self.f, self.launch.threads, self.tile.words
        with f.loop(-(-words // threads)) as trip:
            index = f.let(
                f"add i32 {f.let(f'mul i32 {trip}, {threads}')}, {self.thread}"
            )
            with f.when(f.let(f"icmp ult i32 {index}, {words}")):
                word = f.part(self.tile, index, 1)
                if store:
                    f.do(f"store i32 {index}, {word}, align 4")
                else:
                    f.mix(f.let(f"load i32, {word}, align 4"))
        f.do("call void @__gpufix_barrier()")

    def size(self, value: int) -> str:
        """An i64 that is sometimes known only at run time."""
        if self.random.random() < 0.75:
            return str(value)
        return self.f.let(f"mul i64 {self.f.let('zext i32 %one to i64')}, {value}")

    def at(
        self, region: Region, start: int, index: str = "0", stride: int = 0
    ) -> Region:
        offset = self.f.let(
            f"add i32 {self.f.let(f'mul i32 {index}, {stride}')}, {start}"
        )
        name = self.f.let(f"getelementptr i8, {region}, i32 {offset}")
        return Region(name, region.space, 0)

    def finish(self, pending: int | str = 0) -> None:
        self.f.do("call void @__gpufix_copy_commit()")
        self.f.do(f"call void @__gpufix_copy_wait(i32 {pending})")

    def tile_copy(self) -> None:
        random = self.random
        align = random.choice([1, 2, 4, 4, 8, 16, 16])
        row = random.choice([align * random.randint(1, 40), 128, 256, 512, 1024])
        dst_pitch = row + random.choice([0, 0, align, 16, -row % 16])
        src_pitch = row + random.choice([0, align, 64, -row % 16])
        rows = random.randint(1, min(20, (TILE_BYTES - 64) // dst_pitch))
        first_row = 0
        if random.random() < 0.1:
            first_row, src_pitch = (rows - 1) * src_pitch, -src_pitch
        dst = self.f.cast(self.at(self.tile, random.choice([0, 16, align * 3])))
        src = self.at(self.input, first_row + random.choice([0, 16, align * 5]))
        row_size = self.size(row)
        dense = dst_pitch == row and random.random() < 0.8
        sizes = [self.size(rows), row_size, row_size if dense else self.size(dst_pitch)]
        operands = ", ".join(f"i64 {each}" for each in [*sizes, self.size(src_pitch)])
        self.f.do(
            f"call void @__gpufix_copy_tile({dst}, {src}, {operands}, i32 {align})"
        )
        self.finish(random.choice(["0", "0", "%one"]))

    def position(self) -> str:
        """A number under twice the threads that no two threads share."""
        f, threads = self.f, self.launch.threads
        forms = [
            f"add i32 {self.thread}, 0",
            f"add i32 {self.thread}, 0",
            f"add i32 {self.thread}, %one",
            f"xor i32 {self.thread}, {self.random.choice([1, 32, 64]) % threads}",
            f"sub i32 {threads - 1}, {self.thread}",
        ]
        return f.let(self.random.choice(forms))

    def guard(self) -> str:
        edge = self.random.randint(1, self.launch.threads)
        test = self.random.choice(
            [f"ult i32 {self.thread}, {edge}", f"uge i32 {self.thread}, {edge - 1}"]
            + ["eq i32 0, 0", f"slt i32 {self.f.checksum}, 0"]
        )
        return self.f.let(f"icmp {test}")

    def thread_copy(self) -> None:
        f, random, threads = self.f, self.random, self.launch.threads
        align = random.choice([1, 2, 4, 4, 8, 16, 16])
        most = TILE_BYTES // (2 * threads) // align
        stride = align * random.choice([1, 1, random.randint(1, min(most, 6))])
        size = random.choice(
            [stride, stride, align * random.randint(1, stride // align)]
        )
        if stride == 16 and random.random() < 0.3:
            size, align = 12, 4
        span = 2 * threads * stride
        with f.loop(random.randint(1, min(3, TILE_BYTES // span))) as trip:
            base = self.at(self.tile, 0, trip, span)
            dst = f.cast(self.at(base, 0, self.position(), stride))
            src = self.at(self.at(self.input, 0, trip, 16), 0, self.thread, 3 * stride)
            operands = f"{dst}, {src}, i64 {self.size(size)}, i32 {align}"
            with f.when(self.guard()):
                f.do(f"call void @__gpufix_copy_async({operands})")
            self.finish(1)
            # The group before this one is complete, and holds this thread's bytes.
            with f.when(f.let(f"icmp ne i32 {trip}, 0")):
                earlier = self.at(dst, -span)
                f.mix(f.let(f"zext i8 {f.let(f'load i8, {earlier}')} to i32"))
        self.finish()

    def cp_async(self) -> None:
        f, size = self.f, self.random.choice([4, 8, 16])
        dst = self.at(self.tile, 0, self.position(), size)
        src = self.at(f.cast(self.input, GLOBAL), 0, self.thread, 48)
        name = f"@llvm.nvvm.cp.async.ca.shared.global.{size}"
        valid = f.let(f"urem i32 {f.checksum}, {size + 1}")
        call = self.random.choice(
            [f"{name}({dst}, {src})", f"{name}.s({dst}, {src}, i32 {valid})"]
        )
        with f.when(self.guard()):
            f.do(f"call void {call}")
        f.do("call void @llvm.nvvm.cp.async.wait.all()")

    def direct_load(self) -> None:
        f, random, wave = self.f, self.random, self.launch.wave
        size = random.choice([1, 2, 4, 12, 16])
        offset = random.choice([0, 0, 64, 2048, 4080])
        first = f.let(f"and i32 {self.thread}, {-wave}")
        base = self.at(self.tile, 0, first, 4 if size <= 4 else 16)
        source = f.cast(self.input, GLOBAL)
        lane = f.let(f"mul i32 {self.thread}, {random.choice([16, 48])}")
        tail = f"i32 {offset}, i32 0"
        if random.random() < 0.7:
            names = filter(llvm_has, ["global.load.lds", "load.to.lds.p1"])
            name = random.choice(list(names))
            call = f"{name}({self.at(source, 0, lane, 1)}, {base}, i32 {size}, {tail})"
        else:
            overload = "p8.p1" if llvm_major() >= 21 else "p1"
            records = "i64" if llvm_major() >= 22 else "i32"
            resource = f.let(
                f"call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.{overload}"
                f"({source}, i16 0, {records} {INPUT_BYTES}, i32 0)"
            )
            call = (
                f"raw.ptr.buffer.load.lds(ptr addrspace(8) {resource}, {base}, "
                f"i32 {size}, i32 {lane}, i32 32, {tail})"
            )
        with f.when(self.guard()):
            f.do(f"call void @llvm.amdgcn.{call}")
