/* A boundary value problem's conditions as formulas. */
#ifndef KUTTA_JOB_SHOW_CONDITIONS_H
#define KUTTA_JOB_SHOW_CONDITIONS_H

#include "job/show.h"

struct formulas condition_formulas(struct arena *arena, const struct model *model);

#endif
