/* A model's events as formulas. */
#ifndef KUTTA_JOB_SHOW_EVENTS_H
#define KUTTA_JOB_SHOW_EVENTS_H

#include "job/show.h"

struct formulas event_formulas(struct arena *arena, const struct model *model);

#endif
