#ifndef KUTTA_MPI_CORES_H
#define KUTTA_MPI_CORES_H

#include <stddef.h>

/* This rank's part of the cores that it may run on, which the ranks of a machine may share; at
 * least 1. Every rank must call it. */
size_t cores_of_rank(void);

#endif
