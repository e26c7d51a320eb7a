"""Ensembles on one core at a median achieved error of 1e-8: Kutta's lanes, a loop over GSL's rk8pd,
and heyoka's batch mode. With KUTTA_BENCH_QUICK=1 it solves a sample of each, for tuning."""

import math
import os
import statistics
import sys

import conda
import harness

ERROR = 1e-8
IS_QUICK = bool(os.environ.get("KUTTA_BENCH_QUICK"))
TURNS = 3 if IS_QUICK else 5
TOLERANCES = [10 ** (-quarter / 4) for quarter in range(20, 60)]
HEYOKA_WIDTHS = (4, 8, 16, 32)
PROGRAM = harness.BUILD / "scripts/bench/ensemble"
# Name, title, states, members, the stride of its sample, and the targets against GSL and heyoka.
ENSEMBLES = [
    ("pendulum", "The double pendulum from 256 × 256 starts", 4, 65536, 33, 15, 1.8),
    ("lorenz", "Lorenz's system for 100,000 values of rho", 3, 100000, 25, 50, 2),
    ("chain", "The pendulum of 7 links from 4,096 starts", 14, 4096, 8, None, 3),
]


def solve(command, name, every, tolerance, rounds=1):
    """The seconds, the operations, and the final states of some members."""
    seconds, operations, *states = map(float, harness.output_of([*command, name, every, rounds, tolerance]).split())
    return seconds, operations, states


def median_error(states, reference, size):
    gaps = [abs(a - b) if math.isfinite(a) else math.inf for a, b in zip(states, reference, strict=True)]
    return statistics.median(max(gaps[i:i + size]) for i in range(0, len(gaps), size))


def loosest_tolerance(error_at):
    """By bisection, since each tolerance may cost a compilation."""
    fails, passes, error = -1, len(TOLERANCES), None
    while passes - fails > 1:
        middle = (fails + passes) // 2
        seen = error_at(TOLERANCES[middle])
        fails, passes, error = (fails, middle, seen) if seen <= ERROR else (middle, passes, error)
    if error is None:
        sys.exit(f"bench: a median error of {ERROR} was not reached")
    return TOLERANCES[passes], error


def best_width(name, sample, tolerance):
    """heyoka's widths in turn, until one is slower than the last."""
    times = {}
    for width in HEYOKA_WIDTHS:
        times[width] = solve([heyoka, width], name, sample, tolerance, rounds=5)[0]
        if times[width] > min(times.values()):
            break
    return min(times, key=times.get)


def on(instruction_set, *words):
    return ["env", f"KUTTA_SIMD={instruction_set}", PROGRAM, *words]


def compare(name, title, size, members, sample, against_gsl, against_heyoka):
    print(f"{title}, t = 0 .. 10")
    commands = {f"Kutta, {each}": on(each, "kutta") for each in instruction_sets}
    commands["GSL"] = [PROGRAM, "gsl"]
    if heyoka:
        commands["heyoka"] = [heyoka, 8]
    reference = solve(commands["GSL"], name, sample, 1e-15)[2]
    settings = {
        who: loosest_tolerance(lambda tolerance, command=command: median_error(
            solve(command, name, sample, tolerance)[2], reference, size))
        for who, command in commands.items()
    }
    if heyoka:
        commands["heyoka"] = [heyoka, best_width(name, sample, settings["heyoka"][0])]

    best, speeds = dict.fromkeys(commands, math.inf), {}
    for _ in range(TURNS):
        for who, command in commands.items():
            every = sample if IS_QUICK or who == "GSL" else 1  # GSL's members cost the same alone
            rounds = 5 if IS_QUICK and who != "GSL" else 1
            seconds, operations, _ = solve(command, name, every, settings[who][0], rounds)
            best[who] = min(best[who], seconds / (members // every))
            speeds[who] = max(speeds.get(who, 0), operations / seconds)
    for who, (tolerance, error) in settings.items():
        width = f" × {commands[who][1]}" if who == "heyoka" else ""
        harness.measurement(f"{who}{width}, at {tolerance:.1e}, error {error:.1e}", 1e6 * best[who], "µs a member")
    for each in instruction_sets:
        ours = f"Kutta, {each}"
        for peer, target in (("GSL", against_gsl), ("heyoka", against_heyoka)):
            if peer in best and target and each == "avx512":
                harness.ratio(f"{peer} / {ours}", best[peer] / best[ours], at_least=target)
            elif peer in best:
                harness.measurement(f"{peer} / {ours}", best[peer] / best[ours], "times")
        harness.measurement(f"{ours}, share of the FMA limit", 100 * speeds[ours] / peak(each)[1], "%")


def peak(instruction_set):
    name, speed = harness.output_of(on(instruction_set, "peak")).split()
    return name, float(speed)


def compare_threads():
    print("The whole command on the double pendulum, with its output, in wall time")
    starts = 128 if IS_QUICK else 512
    command = [harness.KUTTA, "sweep", "double_pendulum", "--to", 10, "--set", "g=9.81",
               *(word for name in ("m1", "m2", "L1", "L2") for word in ("--set", f"{name}=1")),
               *(word for name in ("theta1", "theta2") for word in ("--vary", f"{name}=-3:3:{starts}")),
               "-o", harness.BUILD / "tests/cache/sweep.csv"]
    one, two = harness.best_seconds([[*command, "--threads", count] for count in (1, 2)], rounds=TURNS)
    harness.measurement("one thread", 1e6 * one / starts**2, "µs a member")
    harness.ratio("one thread / two", one / two, at_least=1.8)


best_set = peak("")[0]
instruction_sets = [best_set, "avx2"] if best_set == "avx512" else [best_set]
heyoka = conda.heyoka_peer("peer_ensemble.cpp")
for ensemble in ENSEMBLES:
    compare(*ensemble)
compare_threads()
harness.finish()
