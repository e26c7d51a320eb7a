"""The job of `kutta compare double_pendulum`, as a careful user would write it in Python.

Where the two differ, this one has less to do: it runs four methods rather than five (SciPy's
compiled LSODA stands in for bsimp), times none of them twice, and writes no web page.
"""

import time

import matplotlib
import numpy as np
import sympy as sp
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

matplotlib.use("Agg")
import matplotlib.pyplot as plt

START = np.array([1.0, -1.0, 0.0, 0.0])
TIMES = np.linspace(0, 30, 1501)
STEP, RTOL, ATOL = 0.01, 1e-10, 1e-12
METHODS = ["rk4", "RK45", "DOP853", "LSODA"]
ANGLES = [r"$\theta_1$ (rad)", r"$\theta_2$ (rad)"]
RATES = [r"$\dot\theta_1$ (rad/s)", r"$\dot\theta_2$ (rad/s)"]
SINGLE, DOUBLE = 3.4, 7.0


def derive():
    """The right-hand side, the energy, and the Jacobian at rest, from the Lagrangian."""
    m1, m2, length, g = 3, 1, 16, 32
    q, v = sp.Matrix(sp.symbols("q1 q2")), sp.Matrix(sp.symbols("v1 v2"))
    first = length * sp.Matrix([sp.sin(q[0]), -sp.cos(q[0])])
    second = first + length * sp.Matrix([sp.sin(q[1]), -sp.cos(q[1])])
    kinetic = potential = 0
    for mass, place in ((m1, first), (m2, second)):
        velocity = place.jacobian(q) * v
        kinetic += mass * velocity.dot(velocity) / 2
        potential += mass * g * place[1]
    lagrangian = sp.Matrix([kinetic - potential])
    momenta = lagrangian.jacobian(v).T
    forces = lagrangian.jacobian(q).T - momenta.jacobian(q) * v
    rates = v.col_join(momenta.jacobian(v).LUsolve(forces))
    state = [*q, *v]
    jacobian = rates.jacobian(state).subs({symbol: 0 for symbol in state})
    rhs = sp.lambdify([sp.Symbol("t"), state], list(rates), "math", cse=True)
    return rhs, sp.lambdify([state], kinetic + potential), np.array(jacobian, dtype=float)


def closed_form(jacobian, start, times):
    roots, modes = np.linalg.eig(jacobian)
    return ((modes * np.linalg.solve(modes, start)) @ np.exp(np.outer(roots, times))).real


def rk4(rhs):
    steps = round(TIMES[-1] / STEP)
    states = [START]
    for i in range(steps):
        t, y = i * STEP, states[-1]
        k1 = np.asarray(rhs(t, y))
        k2 = np.asarray(rhs(t + STEP / 2, y + STEP / 2 * k1))
        k3 = np.asarray(rhs(t + STEP / 2, y + STEP / 2 * k2))
        k4 = np.asarray(rhs(t + STEP, y + STEP * k3))
        states.append(y + STEP / 6 * (k1 + 2 * k2 + 2 * k3 + k4))
    return np.array(states[:: steps // (len(TIMES) - 1)]).T, 4 * steps


def solve(rhs, method="DOP853", start=START, rtol=RTOL, atol=ATOL, **more):
    return solve_ivp(rhs, TIMES[[0, -1]], start, method, TIMES, rtol=rtol, atol=atol, **more)


def trial(rhs, method):
    """The rows, the evaluations and the seconds."""
    started = time.perf_counter()
    if method == "rk4":
        rows, evaluations = rk4(rhs)
    else:
        solution = solve(rhs, method)
        rows, evaluations = solution.y, solution.nfev
    return rows, evaluations, time.perf_counter() - started


def parting_time(reference, jacobian, gaps):
    def excess(t):
        return np.abs(reference.sol(t) - closed_form(jacobian, START, [t])[:, 0])[:2].max() - 0.1

    past = np.argmax(np.abs(gaps).max(axis=0) > 0.1)
    return brentq(excess, TIMES[past - 1], TIMES[past])


def agreeing_scale(rhs, analytic):
    def excess(log_scale):
        scale = np.exp(log_scale)
        angles = solve(rhs, start=scale * START, rtol=1e-8, atol=1e-10 * scale).y[:2]
        gaps = np.abs(angles - scale * analytic[:2]).max(axis=1)
        return np.log((gaps / np.abs(angles).max(axis=1)).max() / 0.01)

    low = -np.log(10)
    while excess(low) > 0:
        low -= np.log(10)
    return np.exp(brentq(excess, low, low + np.log(10), xtol=1e-3))


def draw(name, width, panels, scale="linear"):
    """Each panel is the labels of its axes, and a dictionary from legends to curves."""
    figure, axes = plt.subplots(len(panels), squeeze=False, layout="constrained",
                                figsize=(width, 2 * len(panels)))
    for panel, (x_label, y_label, curves) in zip(axes[:, 0], panels):
        for legend, (x, y) in curves.items():
            panel.plot(x, y, label=legend)
        panel.set(xlabel=x_label, ylabel=y_label, yscale=scale)
    if len(panels[0][2]) > 1:
        axes[0, 0].legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncol=2, frameon=False)
    figure.savefig(f"{name}.pdf")
    figure.savefig(f"{name}.png", dpi=300)
    plt.close(figure)


def so_far(sizes):
    return TIMES, np.maximum.accumulate(sizes)


def main():
    rhs, energy, jacobian = derive()
    analytic = closed_form(jacobian, START, TIMES)
    reference = solve(rhs, rtol=3e-14, atol=3e-14, dense_output=True)
    accuracy = np.abs(reference.y - solve(rhs, rtol=3e-13, atol=3e-13).y).max()

    problems = {"linear": (lambda t, y: jacobian @ y, analytic), "nonlinear": (rhs, reference.y)}
    rows, errors = {}, {}
    with open("summary.csv", "w", encoding="utf-8") as summary:
        for form, (function, truth) in problems.items():
            for method in METHODS:
                rows[form, method], evaluations, seconds = trial(function, method)
                errors[form, method] = np.abs(rows[form, method] - truth)[:2].max(axis=0)
                print(form, method, errors[form, method].max(), evaluations, seconds,
                      sep=",", file=summary)

    forms = {"nonlinear": reference.y, "linearized": rows["linear", "DOP853"], "analytic": analytic}
    for form, states in forms.items():
        np.savetxt(f"{form}.csv", np.column_stack([TIMES, states.T]), delimiter=",")
    gaps = (reference.y - analytic)[:2]
    print(f"The reference is accurate to about {accuracy:.0e}.")
    print(f"The motions part by 0.1 rad at t = {parting_time(reference, jacobian, gaps):.4g} s.")
    print(f"Scale the start by a factor of {agreeing_scale(rhs, analytic):.3g} to stay within 1%.")

    plt.rcParams["font.size"] = 8
    t = "$t$ (s)"
    draw("motion", DOUBLE,
         [(t, ANGLES[i], {form: (TIMES, y[i]) for form, y in forms.items()}) for i in (0, 1)])
    draw("difference", SINGLE, [(t, "Δ" + ANGLES[i], {"": (TIMES, gaps[i])}) for i in (0, 1)])
    draw("phase", SINGLE,
         [(ANGLES[i], RATES[i], {form: (y[i], y[2 + i]) for form, y in forms.items()})
          for i in (0, 1)])
    draw("error", SINGLE,
         [(t, f"Error, {form} (rad)", {m: so_far(errors[form, m]) for m in METHODS})
          for form in problems], "log")
    drifts = {m: so_far(np.abs(energy(rows["nonlinear", m]) - energy(START))) for m in METHODS}
    draw("drift", SINGLE, [(t, "Drift of energy", drifts)], "log")


main()
