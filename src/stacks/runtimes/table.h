/* Questions to all runtimes at once. A set of runtimes has a bit for each row of the table. */
#ifndef STACKS_RUNTIMES_TABLE_H
#define STACKS_RUNTIMES_TABLE_H

#include "stacks/runtimes/runtime.h"

/* The set that a mapped file shows. */
unsigned runtimes_of_file(struct span path, bool is_static_without_glibc);
/* What a thread waits for in a process that has this set. */
struct wait runtimes_classify_futex(unsigned set, const struct futex_wait *futex);
bool runtimes_lock_with_conditions(unsigned set);
enum function_waits runtimes_function_waits(const char *function);
/* Whose walker can read a process that has mapped that module; or NULL. */
const struct runtime *runtimes_walker_of(const struct module *module);
/* Whose service that function begins, which it sets; or NULL. */
const struct runtime *runtimes_service_of(const char *function, enum service *service);

#endif
