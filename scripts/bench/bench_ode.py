"""The whole of `kutta run`, error check included, against GNU ode printing the same rows."""
# peers: plotutils

import csv
import os
import subprocess
import sys

import harness

KUTTA = [harness.KUTTA, "run", "double_pendulum", "--every", "0.01"]
ODE = ["ode", "--runge-kutta", "0.01", "--precision", "17", "-f", harness.HERE / "peer.ode"]


def largest_error(lines, separator):
    """Against the reference, which has every tenth row."""
    rows = [[float(word) for word in line.split(separator)] for line in lines if line]
    if len(rows) != 3001:
        sys.exit(f"{len(rows)} rows instead of 3001")
    with open(harness.HERE / "../../tests/data/double_pendulum_nonlinear.csv") as file:
        reference = list(csv.reader(file))[1:]
    return max(
        abs(value - float(true))
        for row, truth in zip(rows[::10], reference)
        for value, true in zip(row[1:5], truth[1:5])
    )


def processor_seconds(command):
    """User and system time. Reading the rows in Python would take as long as computing them."""
    nowhere = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere) as process:
        usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime


print("The double pendulum in 3,001 rows, as a whole process")
ours = largest_error(harness.output_of(KUTTA).splitlines()[1:], ",")
theirs = largest_error(harness.output_of(ODE).splitlines(), None)
if not ours <= theirs:
    sys.exit(f"Kutta is the less accurate: {ours} against {theirs}")
rounds = [(processor_seconds(KUTTA), processor_seconds(ODE)) for _ in range(200)]
kutta, ode = map(min, zip(*rounds))
harness.measurement(f"kutta run, with an error of {ours:.1e}", 1000 * kutta, "ms")
harness.measurement(f"GNU ode, with an error of {theirs:.1e}", 1000 * ode, "ms")
harness.ratio("GNU ode / Kutta", ode / kutta, at_least=1.5)
harness.finish()
