/* Usage: peer_cvode_band POINTS TOLERANCE
 * The Brusselator by CVODE's BDF and band solver, with u and v interleaved and the Jacobian written
 * by hand. Prints every u and then every v at t = 10. */
#include <cvode/cvode.h>
#include <math.h>
#include <nvector/nvector_serial.h>
#include <stdio.h>
#include <stdlib.h>
#include <sunlinsol/sunlinsol_band.h>
#include <sunmatrix/sunmatrix_band.h>

static const double A = 1, B = 3, alpha = 0.02;

static double coupling(sunindextype size)
{
    const double gaps = (double)size / 2 + 1;
    return alpha * gaps * gaps;
}

static int rates(sunrealtype t, N_Vector state, N_Vector slope, void *data)
{
    (void)t, (void)data;
    const sunindextype n = NV_LENGTH_S(state);
    const double c = coupling(n), edge[] = {A, B / A}, *y = NV_DATA_S(state);
    double *dydt = NV_DATA_S(slope);
    for (sunindextype i = 0; i < n; i += 2) {
        const double *left = i ? y + i - 2 : edge, *right = i + 2 < n ? y + i + 2 : edge;
        const double u = y[i], v = y[i + 1], reaction = u * u * v;
        dydt[i] = A + reaction - (B + 1) * u + c * (left[0] - 2 * u + right[0]);
        dydt[i + 1] = B * u - reaction + c * (left[1] - 2 * v + right[1]);
    }
    return 0;
}

static int jacobian(sunrealtype t, N_Vector state, N_Vector slope, SUNMatrix matrix, void *data,
                    N_Vector spare1, N_Vector spare2, N_Vector spare3)
{
    (void)t, (void)slope, (void)data, (void)spare1, (void)spare2, (void)spare3;
    const sunindextype n = NV_LENGTH_S(state);
    const double c = coupling(n), *y = NV_DATA_S(state);
    for (sunindextype i = 0; i < n; i += 2) {
        const double u = y[i], v = y[i + 1];
        SM_ELEMENT_B(matrix, i, i) = 2 * u * v - (B + 1) - 2 * c;
        SM_ELEMENT_B(matrix, i, i + 1) = u * u;
        SM_ELEMENT_B(matrix, i + 1, i) = B - 2 * u * v;
        SM_ELEMENT_B(matrix, i + 1, i + 1) = -u * u - 2 * c;
    }
    for (sunindextype i = 2; i < n; i++)
        SM_ELEMENT_B(matrix, i, i - 2) = SM_ELEMENT_B(matrix, i - 2, i) = c;
    return 0;
}

int main(int argc, char *argv[])
{
    SUNContext context;
    if (argc != 3 || SUNContext_Create(0, &context) != 0)
        return 2;
    const sunindextype points = (sunindextype)strtol(argv[1], NULL, 10);
    const double tolerance = strtod(argv[2], NULL);
    N_Vector state = N_VNew_Serial(2 * points, context);
    double *y = NV_DATA_S(state);
    for (sunindextype i = 0; i < points; i++) {
        y[2 * i] = 1 + sin(2 * M_PI * (double)(i + 1) / (double)(points + 1));
        y[2 * i + 1] = 3;
    }
    SUNMatrix matrix = SUNBandMatrix(2 * points, 2, 2, context);
    void *cvode = CVodeCreate(CV_BDF, context);
    sunrealtype t = 0;
    if (CVodeInit(cvode, rates, t, state) || CVodeSStolerances(cvode, tolerance, tolerance) ||
        CVodeSetLinearSolver(cvode, SUNLinSol_Band(state, matrix, context), matrix) ||
        CVodeSetJacFn(cvode, jacobian) || CVodeSetMaxNumSteps(cvode, 100000) ||
        CVode(cvode, 10, state, &t, CV_NORMAL))
        return 1;
    for (sunindextype i = 0; i < 2 * points; i++)
        printf("%s%.17g", i ? "," : "", y[2 * (i % points) + i / points]);
    puts("");
    return 0;
}
