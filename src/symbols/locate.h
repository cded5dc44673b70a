/* From an address in a process or in the kernel to its location in the code. */
#ifndef SYMBOLS_LOCATE_H
#define SYMBOLS_LOCATE_H

#include "symbols/code.h"
#include "symbols/maps.h"

#define KERNEL_PID UINT32_MAX

/* Gives the map its module, by its path in that process. build is as in code_module(). */
struct module *module_of_map(struct code *code, uint32_t pid, struct map *map, struct span path,
			     struct span build);
uint32_t locate_in_process(struct code *code, const struct maps *maps, uint64_t address);
/* The same, but in a file without lines all addresses of a function are one location. */
uint32_t locate_roughly(struct code *code, const struct maps *maps, uint64_t address);
uint32_t locate_in_kernel(struct code *code, const struct maps *maps, uint64_t address);

#endif
