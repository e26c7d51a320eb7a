/* What `make install` puts beside the program, written from the tables of commands and options. */
#ifndef KUTTA_CLI_MANUAL_H
#define KUTTA_CLI_MANUAL_H

#include "base/text.h"

void man_page_write(struct text *out);
void completion_write(struct text *out);

#endif
