"""What the benchmarks share. Each runs in the build folder and ends with finish()."""

import os
import pathlib
import subprocess
import sys
import time

HERE = pathlib.Path(__file__).resolve().parent
BUILD = pathlib.Path.cwd()
KUTTA = BUILD / "kutta"

_missed = []


def output_of(command, folder=None):
    """Runs a program, with compiled models cached inside the build, and returns what it printed."""
    environment = dict(os.environ, KUTTA_CACHE=str(BUILD / "tests" / "cache"))
    words = [str(word) for word in command]
    result = subprocess.run(
        words, cwd=folder, env=environment, stdin=subprocess.DEVNULL, text=True, capture_output=True
    )
    if result.returncode:
        sys.exit(f"{result.stderr}bench: status {result.returncode} from {' '.join(words)}")
    return result.stdout


def best_seconds(commands, folder=None, rounds=5):
    """The least wall time of each command. They take turns, so that a passing load hits all."""
    best = [float("inf")] * len(commands)
    for _ in range(rounds):
        for i, command in enumerate(commands):
            started = time.perf_counter()
            output_of(command, folder)
            best[i] = min(best[i], time.perf_counter() - started)
    return best


def measurement(what, value, unit):
    print(f"  {what:<44}{float(f'{value:.3g}'):>10g} {unit}")


def skipped(why):
    print(f"  skipped: {why}")


def ratio(what, value, at_least=None, at_most=None):
    """Prints a ratio beside its target."""
    if at_least is not None:
        is_met, target = value >= at_least, f"at least {at_least}"
    else:
        is_met, target = value <= at_most, f"at most {at_most}"
    print(f"  {what:<44}{value:>10.2f}    {target}: {'met' if is_met else 'MISSED'}")
    if not is_met:
        _missed.append(what)


def finish():
    sys.exit(1 if _missed else 0)
