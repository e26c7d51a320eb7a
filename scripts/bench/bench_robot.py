"""A robot's forward dynamics against Pinocchio's aba, and the time that large mechanisms take to load."""
# peers: g++

import pathlib
import random
import sys
import tempfile

import arms
import conda
import harness

STATES, TURNS, TOLERANCE = 500, 5, 1e-10


def race(peer, folder, urdf):
    """The nanoseconds of Kutta and of Pinocchio, whose accelerations must agree."""
    robot, states = folder / "arm.urdf", folder / "states.txt"
    robot.write_text(urdf)
    header = harness.output_of([harness.KUTTA, "run", robot, "--at", 0]).splitlines()[0]
    joints = [name[: -len("_dot")] for name in header.split(",") if name.endswith("_dot")]
    source = random.Random(2)
    states.write_text("\n".join(repr(source.uniform(-3, 3)) for _ in range(2 * len(joints) * STATES)))
    commands = [harness.BUILD / "scripts/bench/dynamics", robot, states], [peer, robot, states, *joints]
    times = []
    for _ in range(TURNS):
        ours, theirs = ([float(x) for x in harness.output_of(c).split()] for c in commands)
        times.append((ours.pop(0), theirs.pop(0)))
    allowed = TOLERANCE * max(map(abs, theirs))
    if len(ours) != len(theirs) or not all(abs(a - b) <= allowed for a, b in zip(ours, theirs)):
        sys.exit("Kutta's accelerations and Pinocchio's disagree")
    return map(min, zip(*times))


def against_pinocchio(folder):
    prefix = conda.require("libpinocchio", "eigen", "libboost-headers")
    if not prefix:
        return
    flags = [f"-isystem{prefix}/include/{name}" for name in ("eigen3", "urdfdom", "urdfdom_headers")]
    flags.append("-DPINOCCHIO_ENABLE_TEMPLATE_INSTANTIATION")  # else it compiles for minutes, in 3 GB
    peer = conda.build("peer_aba.cpp", ["pinocchio_default", "pinocchio_parsers"], flags)
    for name, urdf in ("industrial", arms.industrial()), ("skewed", arms.skewed(6)):
        kutta, pinocchio = race(peer, folder, urdf)
        harness.measurement(f"{name} arm, Kutta", kutta, "ns")
        harness.measurement(f"{name} arm, Pinocchio {conda.version('libpinocchio')}", pinocchio, "ns")
        harness.ratio("Pinocchio / Kutta", pinocchio / kutta, at_least=2)


def loading(folder):
    robot = folder / "long.urdf"
    robot.write_text(arms.skewed(30))
    models = {"30-joint URDF": [robot], "15-link Lagrangian": ["n_pendulum", "--set", "N=15"]}
    commands = [[harness.KUTTA, "run", *model, "--at", 1e-6] for model in models.values()]
    for name, seconds in zip(models, harness.best_seconds(commands)):
        harness.ratio(f"{name}, in seconds", seconds, at_most=1)


with tempfile.TemporaryDirectory() as scratch:
    print("Forward dynamics of a 6-joint arm")
    against_pinocchio(pathlib.Path(scratch))
    print("From the file to the first step")
    loading(pathlib.Path(scratch))
harness.finish()
