/* How a text model is evaluated. The engines agree bit for bit, so the choice changes no result. */
#ifndef KUTTA_EVAL_ENGINE_H
#define KUTTA_EVAL_ENGINE_H

enum engine {
    ENGINE_AUTO, /* interprets until compiling pays, and for good if there is no compiler */
    ENGINE_INTERPRET,
    ENGINE_NATIVE,
};

#endif
