/* Numbers written as fractions, roots and multiples of pi where they are such. */
#ifndef KUTTA_ANALYSIS_NUMERAL_H
#define KUTTA_ANALYSIS_NUMERAL_H

#include "base/text.h"

enum { NUMERAL_DIGITS = 10 };

/* A decimal, or else +-numerator * sqrt(radicand) * pi / denominator with pi only if `has_pi`. */
struct numeral {
    double value; /* what the text reads back as */
    int digits;   /* of a decimal; 0 for the other kind */
    long numerator, denominator, radicand;
    bool has_pi;
};

/* `digits` is for a number that has to be a decimal. */
struct numeral numeral_of(double value, int digits);

struct numeral numeral_decimal(double value, int digits);
struct numeral numeral_magnitude(struct numeral numeral);

/* Adds the number times `factor`, which may be "" and goes above the line: 2*t/sqrt(3). */
void numeral_add(struct text *out, struct numeral numeral, const char *factor, bool latex);

#endif
