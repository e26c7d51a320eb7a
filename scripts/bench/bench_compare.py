"""The whole of `kutta compare`, against the same job done with SymPy, SciPy and matplotlib."""
# peers: python3-sympy python3-scipy python3-matplotlib

import re
import sys
import tempfile

import harness

commands = [
    [harness.KUTTA, "compare", "double_pendulum"],
    [sys.executable, harness.HERE / "peer_compare.py"],
]


def findings(text):
    """When the motions part, and the scale that keeps them together."""
    text = " ".join(text.split())
    patterns = (r"part by 0\.1 rad at t = ([\d.]+\d)", r"factor of ([\d.]+\d)")
    return [float(re.search(pattern, text).group(1)) for pattern in patterns]


print("Comparison of the double pendulum, figures included")
with tempfile.TemporaryDirectory() as folder:
    ours, theirs = (findings(harness.output_of(command, folder)) for command in commands)
    if any(abs(a - b) > 0.01 * b for a, b in zip(ours, theirs)):
        sys.exit(f"the two disagree: {ours} against {theirs}")
    kutta, python = harness.best_seconds(commands, folder, rounds=3)
harness.measurement("kutta compare", kutta, "s")
harness.measurement("SymPy, SciPy and matplotlib", python, "s")
harness.ratio("Python / Kutta", python / kutta, at_least=4)
harness.finish()
