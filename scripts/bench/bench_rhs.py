"""The right-hand side that Kutta derives from a Lagrangian, against one written by hand."""

import harness

print("Right-hand side of the double pendulum")
command = [harness.BUILD / "scripts/bench/rhs", "double_pendulum", "double_pendulum_c"]
native, interpreted, by_hand = map(float, harness.output_of(command).split())
harness.measurement("derived, native", native, "ns")
harness.measurement("derived, interpreted", interpreted, "ns")
harness.measurement("written by hand", by_hand, "ns")
harness.ratio("native / by hand", native / by_hand, at_most=1.3)
harness.finish()
