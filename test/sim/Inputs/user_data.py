"""Runs the kernels of user-data.ll on files that NumPy writes and reads."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

MODULE, OTHER = sys.argv[1:]


def sim(kernel: str, options: str, status: int = 0, says: str = "") -> None:
    command = ["gpufix-sim", MODULE, "--kernel", kernel, "--grid=2", "--block=96"]
    done = subprocess.run(
        command + options.split(), capture_output=True, text=True, check=False
    )
    assert done.returncode == status and says in done.stdout + done.stderr, done


def formats() -> None:
    cube = np.arange(-9, 15).reshape(2, 3, 4)
    types = ["?", "i1", "u1", "i2", ">u2", "i4", "u4", ">i8", "u8", "f2", ">f4", "f8"]
    arrays = [cube.astype(name) for name in types]
    arrays += [cube.T, cube.astype(">f2").T, np.array(2.5), np.zeros((3, 0))]
    for index, array in enumerate(arrays):
        with open("a.npy", "wb") as file:
            npy.write_array(file, array, version=(1 + index % 3, 0))
        np.save("flat.npy", array.astype(array.dtype.newbyteorder("<")).ravel())
        sim("keep", "--arg buffer=a.npy --expect 0=flat.npy --ulps 0 --save 0=b.npy")
        saved = np.load("b.npy")
        assert saved.dtype == array.dtype and np.array_equal(saved, array)
    np.save("a.npy", np.array([[1, 2], [3, 255]], np.uint8).T)
    sim("keep", "--arg buffer=a.npy --print", 0, "0: 1 3 2 255\n")
    sim("keep", "--arg buffer=f16:3x5 --save 0=b.npy")
    saved = np.load("b.npy")
    assert saved.shape == (3, 5) and saved.dtype == "f2" and 1 < saved.max() <= 128


def narrow_floats() -> None:
    x = np.arange(192, dtype="f4").reshape(2, 96) / 4
    bits = (x.view("u4") >> 16).astype("u2")
    np.save("half.npy", x.astype("f2"))
    np.save("bits.npy", bits)
    np.save("void.npy", bits.view("V2"))
    # ml_dtypes states a byte order.
    Path("ml.npy").write_bytes(Path("void.npy").read_bytes().replace(b"|V2", b"<V2"))
    np.save("want.npy", x.astype("f8") * 1.5)
    for bfloat in ("bf16:bits.npy", "void.npy", "ml.npy"):
        sim(
            "narrow",
            f"--arg buffer=half.npy --arg f16=1.5 --arg buffer={bfloat} --arg bf16=1.5 "
            "--expect 0=want.npy --expect 2=want.npy --ulps 0 --save 2=b.npy",
        )
        saved = np.load("b.npy")
        assert saved.dtype == np.load(bfloat.split(":")[-1]).dtype
        wide = (saved.view("u2").astype("u4") << 16).view("f4")
        assert np.allclose(wide, x * 1.5, rtol=2**-8)


def bad_files() -> None:
    np.savez("a.npz", x=[1])
    np.save("object.npy", np.array([{}]))
    np.save("struct.npy", np.zeros(2, [("shape", "f4")]))
    np.save("complex.npy", [1j])
    np.save("a.npy", np.arange(300))
    Path("short.npy").write_bytes(Path("a.npy").read_bytes()[:-1])
    Path("head.npy").write_bytes(Path("a.npy").read_bytes()[:30])
    Path("text.npy").write_text("1 2 3")
    with open("huge.npy", "wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (2**32, 2**32)}
        npy.write_array_header_1_0(file, header)
    for name, cause in {
        "a.npz": ".npz archive",
        "object.npy": "Python objects",
        "struct.npy": "structured array",
        "complex.npy": "dtype '<c16'",
        "short.npy": "needs 2400 bytes, but it has 2399",
        "head.npy": "truncated in its header",
        "text.npy": "not an .npy file",
        "huge.npy": "more than 1 GiB",
        "absent.npy": "No such file",
        "u8:a.npy": "256, which does not fit u8",
        "i8:a.npy": "128, which does not fit i8",
    }.items():
        sim("keep", f"--arg buffer={name}", 2, cause)
    sim("keep", "--arg buffer=i32:4 --expect 0=a.npy", 2, "(300,), but the buffer's")
    sim("keep", "--arg buffer=i32:4 --expect 1=a.npy", 2, "no buffer")
    np.save("a.npy", np.ones(2))
    sim("set", "--arg buffer=a.npy", 1, "used as f32, but its file holds f64")
    sim("set", "--arg buffer=f32:a.npy --print", 0, "0: 1 1\n")


def outputs() -> None:
    np.save("a.npy", np.zeros(2, "f4"))
    Path("link.npy").symlink_to("a.npy")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    sim("set", "--arg buffer=a.npy --save 0=link.npy", 2, "overwrite the input a.npy")
    sim("set", "--arg buffer=f32:2 --expect 0=a.npy --save 0=./a.npy", 2, "overwrite")
    sim("set", "--arg buffer=f32:0 --save 0=a.npy", 1, "out of bounds")
    sim("set", "--arg buffer=a.npy --expect 0=a.npy --save 0=b.npy", 1, "unexpected")
    sim("set", "--arg buffer=f32:2 --save 0=a.npy --save 0=no/b.npy", 2, "No such")
    sim("set", "--arg buffer=f32:2 --save 0=c.npy --save 0=./c.npy", 2, "same file")
    sim("set", "--arg buffer=f32:2 --save 0=a.npy --kernel keep", 2, "only one")
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def tolerances() -> None:
    both = f"{OTHER} --arg buffer=f32:2x2"
    sim("set", both, 1, "(error 1.19e-07, relative 1.19e-07, 1 ulps; 1 of 4 elements")
    for option in ("--ulps 1", "--rtol 2e-7", "--atol 2e-7"):
        sim("set", f"{both} {option}")
    sim("set", f"{both} --rtol 1e-7", 1, "element (0, 0): 1 in")
    np.save("a.npy", np.array([[1, np.nan, 3], [np.inf, 0, 6]], "f4"))
    np.save("b.npy", [[1.000001, np.nan, 3], [np.inf, -0.0, 6]])
    check = "--arg buffer=a.npy --expect 0=b.npy"
    sim("keep", check)
    sim("keep", f"{check} --ulps 2", 1, "8 ulps")
    np.save("b.npy", [[1, np.nan, 3], [5, 0, 6]])
    sim("keep", f"{check} --atol 1e300", 1, "(1, 0): 5 in b.npy, but inf in the run")
    sim("keep", f"{check} --rtol -1", 2, "not negative")


def atomic_adds() -> None:
    x = np.random.default_rng(1).lognormal(0, 3, 192).astype("f4")
    np.save("x.npy", x)
    np.save("sum.npy", x.sum(dtype="f8"))
    data = "--arg buffer=x.npy --arg buffer=f32:1=0"
    for kernel in ("sum", "swap", "staged"):
        sim(kernel, f"{OTHER} {data} --expect 1=sum.npy")
    # The tolerance is for other comparisons, and hides no race.
    for kernel in ("race", "returned"):
        sim(kernel, f"{data} --rtol 1", 1, "barrier is missing")
    sim("lossy", f"{OTHER} {data}", 1, "the modules differ")
    np.save("x.npy", np.array([3e38, 3e38, -3e38, -3e38] + [0] * 188, "f4"))
    sim("sum", data, 1, "decides whether this is finite")


for test in (formats, narrow_floats, bad_files, outputs, tolerances, atomic_adds):
    test()
