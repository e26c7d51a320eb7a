#include "method/control.h"

#include <math.h>

static const double safety = 0.9, least_factor = 0.2, greatest_factor = 5;

enum step_result control_adapt(struct stepper *stepper, double limit, double *t_next,
                               attempt_function *attempt, int order)
{
    const double exponent = -1.0 / (order + 1);
    double greatest = greatest_factor;
    for (double aim = stepper_aim(stepper, limit);;) {
        const double h = aim - stepper->t, error = attempt(stepper, h);
        const double factor = safety * pow(error, exponent);
        const double capped = factor > greatest ? greatest : factor;
        stepper->h = h * (capped > least_factor ? capped : least_factor);
        if (error <= 1) {
            *t_next = aim;
            return STEP_TAKEN;
        }
        stepper->work.rejections++;
        greatest = 1;
        const double nearer = stepper_aim(stepper, limit);
        if (nearer == aim)
            return stepper_fault(stepper, STEP_UNDERFLOW);
        aim = nearer;
    }
}
