"""Count the instructions of each reduction in assembly, and fail if a marker has more.

An argument such as add_f64=3 allows that marker three more.
"""

import re
import sys

allowed = dict(argument.split("=") for argument in sys.argv[1:])
kernels = re.findall(r"(?ms)^(\w+_[if]\d\d):(.*?)^\.Lfunc_end", sys.stdin.read())
counts = {
    name: len(re.findall(r"(?m)^\t(?:[sv]|ds|global)_", body)) for name, body in kernels
}
reductions = [name[len("marker_") :] for name in counts if name.startswith("marker_")]
assert reductions
has_more = False
for reduction in reductions:
    marker, loop, ockl = (
        counts[f"{way}_{reduction}"] for way in ("marker", "loop", "ockl")
    )
    print(f"{reduction}: marker {marker}, loop {loop}, ockl {ockl}")
    has_more |= marker > min(loop, ockl) + int(allowed.get(reduction, 0))
sys.exit(has_more)
