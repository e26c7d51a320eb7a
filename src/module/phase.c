#include "module/phase.h"

#include "module/module.h"

const size_t *phase_velocities(const struct module *module)
{
    return module->velocities ? module->velocities : module->rate_state;
}

kutta_status phase_check(const struct module *module, unsigned features, kutta_error *err)
{
    if (!(features & (MODULE_SECOND_ORDER | MODULE_POSITIONS)))
        return KUTTA_OK;
    const bool is_hamiltonian = module->momentum_count > 0;
    const size_t *velocities = phase_velocities(module);
    bool has_velocity = false;
    for (size_t i = 0; i < module->state_count; i++) {
        const size_t velocity = velocities[i];
        has_velocity |= velocity != MODULE_NONE;
        if (velocity != MODULE_NONE && velocities[velocity] != MODULE_NONE)
            return fail_input(err,
                              "this method is for equations of second order, and that of %s in %s "
                              "is of a higher one\nrk4 and gauss4 take equations of any order.",
                              module->states[i].name, module->name);
    }
    if (has_velocity || (is_hamiltonian && !(features & MODULE_SECOND_ORDER)))
        return KUTTA_OK;
    return fail_input(
        err, "this method is for equations of second order, and %s has none\n%s", module->name,
        is_hamiltonian
            ? "For Hamilton's equations in which q' is not p, use verlet, yoshida4 or gauss4."
            : "Write the model as x'' = ... or by a Lagrangian, or use rk4 or gauss4.");
}
