/* What either engine is given to evaluate a tape. */
#ifndef KUTTA_EVAL_FRAME_H
#define KUTTA_EVAL_FRAME_H

/* Generated C declares the same members. It calls our elementary functions, not its own, so that
 * the engines cannot disagree. */
#define FRAME_MEMBERS                                                                              \
    double *registers; /* one for each step of the tape, with the constants filled in */           \
    const double *rates;                                                                           \
    double (*apply)(int op, double a, double b, double c);                                         \
    void (*sincos)(double x, double *sine, double *cosine);

struct frame {
    FRAME_MEMBERS
};

/* The signature of GSL's right-hand side, with a frame for its parameters. */
typedef int frame_function(double t, const double y[], double out[], void *frame);

/* expr_apply(), in the types that generated C knows. */
double frame_apply(int op, double a, double b, double c);

struct frame frame_over(double registers[]);

#endif
