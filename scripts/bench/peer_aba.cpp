// Usage: peer_aba ROBOT.urdf STATES JOINT...
// Pinocchio's side of scripts/bench/dynamics.c: the same input, the same timing and the same
// output.
#include <pinocchio/algorithm/aba.hpp>
#include <pinocchio/parsers/urdf.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <vector>

namespace
{

constexpr int rounds = 50;

// The library's compiled aba takes this type.
using Vector = Eigen::Ref<const Eigen::VectorXd>;

struct State {
    Eigen::VectorXd q, v;
};

double nanoseconds_now()
{
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * now.tv_sec + now.tv_nsec;
}

std::vector<State> read_states(const char *path, const pinocchio::Model &model,
                               const std::vector<pinocchio::JointModel> &joints)
{
    std::vector<State> states;
    std::ifstream file(path);
    for (;;) {
        State state{Eigen::VectorXd(model.nq), Eigen::VectorXd(model.nv)};
        for (const auto &joint : joints)
            file >> state.q[joint.idx_q()];
        for (const auto &joint : joints)
            file >> state.v[joint.idx_v()];
        if (!file)
            return states;
        for (const auto &joint : joints)
            if (joint.nq() == 2) { // a continuous joint is kept as its cosine and sine
                const double angle = state.q[joint.idx_q()];
                state.q.segment<2>(joint.idx_q()) << std::cos(angle), std::sin(angle);
            }
        states.push_back(state);
    }
}

// The best time of one call. Pinocchio can work in either of two frames.
double nanoseconds_of(const pinocchio::Model &model, pinocchio::Data &data,
                      const std::vector<State> &states, pinocchio::Convention convention)
{
    const Eigen::VectorXd torques = Eigen::VectorXd::Zero(model.nv);
    double best = INFINITY;
    for (int round = 0; round < rounds; round++) {
        const double started = nanoseconds_now();
        for (const State &state : states)
            pinocchio::aba(model, data, Vector(state.q), Vector(state.v), Vector(torques),
                           convention);
        best = std::min(best, (nanoseconds_now() - started) / states.size());
    }
    return best;
}

} // namespace

int main(int argc, char *argv[])
{
    if (argc < 4) {
        std::fputs("usage: peer_aba ROBOT.urdf STATES JOINT...\n", stderr);
        return 2;
    }
    pinocchio::Model model;
    pinocchio::urdf::buildModel(argv[1], model);
    pinocchio::Data data(model);
    std::vector<pinocchio::JointModel> joints;
    for (int i = 3; i < argc; i++)
        joints.push_back(model.joints.at(model.getJointId(argv[i])));
    const std::vector<State> states = read_states(argv[2], model, joints);

    std::printf("%.3f\n",
                std::min(nanoseconds_of(model, data, states, pinocchio::Convention::LOCAL),
                         nanoseconds_of(model, data, states, pinocchio::Convention::WORLD)));
    const Eigen::VectorXd torques = Eigen::VectorXd::Zero(model.nv);
    for (const State &state : states) {
        const Eigen::VectorXd &accelerations =
            pinocchio::aba(model, data, Vector(state.q), Vector(state.v), Vector(torques));
        for (const auto &joint : joints)
            std::printf("%.17g\n", accelerations[joint.idx_v()]);
    }
}
