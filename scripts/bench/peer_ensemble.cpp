// Usage: peer_ensemble WIDTH ..., as in ensemble.h.
// The ensembles by heyoka in batch mode with fast_math. Its compilation is left out of the time.
#include "ensemble.h"

#include <heyoka/expression.hpp>
#include <heyoka/kw.hpp>
#include <heyoka/math/cos.hpp>
#include <heyoka/math/pow.hpp>
#include <heyoka/math/sin.hpp>
#include <heyoka/taylor.hpp>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <string>
#include <vector>

using namespace heyoka;
using equations = std::vector<std::pair<expression, expression>>;

static double seconds_now()
{
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

// All three are reduced by hand as in ensemble.c, with the fixed parameters as numbers.
static equations pendulum()
{
    const auto [a, b, u, v] = make_vars("a", "b", "u", "v");
    const auto s = sin(a - b), c = cos(a - b);
    const auto first = -s * pow(v, 2.) - 19.62 * sin(a), second = s * pow(u, 2.) - 9.81 * sin(b);
    const auto u_rate = (first - c * second) / (2. - pow(c, 2.));
    return {prime(a) = u, prime(b) = v, prime(u) = u_rate, prime(v) = second - c * u_rate};
}

static equations lorenz()
{
    const auto [x, y, z] = make_vars("x", "y", "z");
    return {prime(x) = 10. * (y - x), prime(y) = x * (par[0] - z) - y, prime(z) = x * y - 8. / 3 * z};
}

static equations chain()
{
    expression angle[LINKS], speed[LINKS], force[LINKS], mass[LINKS][LINKS];
    for (int i = 0; i < LINKS; i++) {
        angle[i] = expression("q" + std::to_string(i));
        speed[i] = expression("w" + std::to_string(i));
        const double beyond = LINKS - i;
        mass[i][i] = expression(beyond);
        force[i] = -beyond * double(LINKS) * 9.81 * sin(angle[i]);
        for (int j = 0; j < i; j++) {
            const auto sine = beyond * sin(angle[i] - angle[j]);
            mass[i][j] = beyond * cos(angle[i] - angle[j]);
            force[i] -= sine * pow(speed[j], 2.);
            force[j] += sine * pow(speed[i], 2.);
        }
    }
    for (int k = 0; k < LINKS; k++)
        for (int i = k + 1; i < LINKS; i++) {
            const auto factor = mass[i][k] / mass[k][k];
            force[i] -= factor * force[k];
            for (int j = k + 1; j <= i; j++)
                mass[i][j] -= factor * mass[j][k];
        }
    for (int k = LINKS - 1; k >= 0; k--) {
        for (int i = k + 1; i < LINKS; i++)
            force[k] -= mass[i][k] * force[i];
        force[k] /= mass[k][k];
    }
    equations system;
    for (int i = 0; i < LINKS; i++)
        system.emplace_back(angle[i], speed[i]);
    for (int i = 0; i < LINKS; i++)
        system.emplace_back(speed[i], force[i]);
    return system;
}

static void solve_all(ensemble e, taylor_adaptive_batch<double> &solver, std::vector<double> &finals)
{
    const size_t width = solver.get_batch_size();
    double *state = solver.get_state_data(), y[MOST_STATES];
    for (size_t first = 0; first < e.count; first += width) {
        for (size_t lane = 0; lane < width; lane++) {
            const double rho = ensemble_start(e, std::min(first + lane, e.count - 1), y);
            if (e.kind == LORENZ)
                solver.get_pars_data()[lane] = rho;
            for (size_t i = 0; i < e.states; i++)
                state[i * width + lane] = y[i];
        }
        solver.set_time(0.);
        solver.propagate_until(double(END));
        for (size_t lane = 0; lane < width && first + lane < e.count; lane++)
            for (size_t i = 0; i < e.states; i++)
                finals[(first + lane) * e.states + i] = state[i * width + lane];
    }
}

int main(int argc, char *argv[])
{
    const unsigned width = std::atoi(argv[1]);
    const ensemble e = ensemble_named(argv[2], std::atoi(argv[3]));
    const equations system = e.kind == PENDULUM ? pendulum() : e.kind == LORENZ ? lorenz() : chain();
    std::vector<double> finals(e.count * e.states);
    for (int word = 5; word < argc; word++) {
        taylor_adaptive_batch<double> solver{system,
                                             std::vector<double>(e.states * width),
                                             width,
                                             kw::tol = std::atof(argv[word]),
                                             kw::fast_math = true};
        double best = 1e300;
        for (int round = std::atoi(argv[4]); round > 0; round--) {
            const double started = seconds_now();
            solve_all(e, solver, finals);
            best = std::min(best, seconds_now() - started);
        }
        ensemble_print(e, best, 0, finals.data());
    }
}
