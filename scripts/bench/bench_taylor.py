"""The double pendulum with 3,001 rows at an achieved error of 1e-10: taylor, GSL's rk8pd and heyoka."""

import sys

import conda
import harness

ERROR, TURNS, ROUNDS = 1e-10, 7, 100
TOLERANCES = [10 ** (-quarter / 4) for quarter in range(32, 57)]
ORBIT = harness.BUILD / "scripts/bench/orbit"


def solve(command, rounds, tolerances):
    """For each tolerance, the seconds and all the states."""
    for line in harness.output_of([*command, rounds, *tolerances]).splitlines():
        seconds, *states = map(float, line.split())
        yield seconds, states


def loosest_tolerance(name, command, reference):
    for tolerance in TOLERANCES:
        [(_, states)] = solve(command, 1, [tolerance])
        if len(states) == len(reference) and all(abs(a - b) <= ERROR for a, b in zip(states, reference)):
            return tolerance
    sys.exit(f"{name} does not reach an error of {ERROR}")


print("The double pendulum, 3,001 rows within 1e-10")
commands = {"Kutta": [ORBIT, "double_pendulum", "taylor"], "GSL": [ORBIT, "double_pendulum_c", "gsl"]}
heyoka = conda.heyoka_peer("peer_heyoka.cpp")
if heyoka:
    commands["heyoka"] = [heyoka]
[(_, reference)] = solve(commands["GSL"], 1, [1e-15])
tolerances = {name: loosest_tolerance(name, command, reference) for name, command in commands.items()}
best = dict.fromkeys(commands, float("inf"))
for _ in range(TURNS):
    for name, command in commands.items():
        [(seconds, _)] = solve(command, ROUNDS, [tolerances[name]])
        best[name] = min(best[name], seconds)
for name, seconds in best.items():
    harness.measurement(f"{name}, at a tolerance of {tolerances[name]:.1e}", 1e6 * seconds, "µs")
harness.ratio("GSL's rk8pd / Kutta", best["GSL"] / best["Kutta"], at_least=4)
if "heyoka" in best:
    harness.ratio("heyoka / Kutta", best["heyoka"] / best["Kutta"], at_least=1)
harness.finish()
