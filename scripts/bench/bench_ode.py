"""The whole of `kutta run`, error check included, against GNU ode printing the same rows."""
# peers: plotutils

import csv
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


print("The double pendulum in 3,001 rows, as a whole process")
ours = largest_error(harness.output_of(KUTTA).splitlines()[1:], ",")
theirs = largest_error(harness.output_of(ODE).splitlines(), None)
if not ours <= theirs:
    sys.exit(f"Kutta is the less accurate: {ours} against {theirs}")
kutta, ode = harness.best_seconds([KUTTA, ODE], rounds=100)
harness.measurement(f"kutta run, with an error of {ours:.1e}", 1000 * kutta, "ms")
harness.measurement(f"GNU ode, with an error of {theirs:.1e}", 1000 * ode, "ms")
harness.ratio("GNU ode / Kutta", ode / kutta, at_least=1.5)
harness.finish()
