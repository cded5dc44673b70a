/* The method that tells why hot code is slow with no counters, by where the samples of a timer pile
 * up. */
#ifndef METHOD_STALLS_STALLS_H
#define METHOD_STALLS_STALLS_H

#include "method/method.h"

extern const struct method stalls_method;

#endif
