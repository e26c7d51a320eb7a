// Usage: peer_heyoka ROUNDS TOLERANCE...
// The double pendulum by heyoka. It prints what orbit.c does, and leaves its compilation out of the time.
#include <heyoka/expression.hpp>
#include <heyoka/kw.hpp>
#include <heyoka/math/cos.hpp>
#include <heyoka/math/pow.hpp>
#include <heyoka/math/sin.hpp>
#include <heyoka/taylor.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

static double seconds_now()
{
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

int main(int argc, char *argv[])
{
    using namespace heyoka;
    // The equations are reduced by hand, with the parameters as numbers: heyoka's fastest form.
    const auto [a, b, u, v] = make_vars("a", "b", "u", "v");
    const auto s = sin(a - b), c = cos(a - b);
    const auto first = -s * pow(v, 2.) - 8. * sin(a), second = s * pow(u, 2.) - 2. * sin(b);
    const auto u_rate = (first - c * second) / (4. - pow(c, 2.));
    const std::vector<double> start = {1, -1, 0, 0};
    std::vector<double> times, rows;
    for (int i = 0; i <= 3000; i++)
        times.push_back(i / 100.0);

    for (int word = 2; word < argc; word++) {
        taylor_adaptive<double> solver{
            {prime(a) = u, prime(b) = v, prime(u) = u_rate, prime(v) = second - c * u_rate},
            start,
            kw::tol = std::atof(argv[word])};
        double best = 1e300;
        for (int round = std::atoi(argv[1]); round > 0; round--) {
            solver.set_time(0);
            std::copy(start.begin(), start.end(), solver.get_state_data());
            const double started = seconds_now();
            rows = std::get<5>(solver.propagate_grid(times));
            best = std::min(best, seconds_now() - started);
        }
        std::printf("%g", best);
        for (const double value : rows)
            std::printf(" %.17g", value);
        std::printf("\n");
    }
}
