#include "trace/spots.h"

#include <math.h>
#include <string.h>

#include "base/statistics.h"
#include "trace/observation.h"

enum { MOST_SPOTS = 2048 };

static double chance(struct spots *spots)
{
	return (double)(random_next(&spots->seed) >> 11) * 0x1p-53;
}

/* At random, as every other one may be all of one thread. */
static void thin_out(struct spots *spots)
{
	double all = 0;
	size_t kept = 0;

	EACH (spot, *spots)
		all += spot->weight;
	spots->spacing = 2 * all / (double)spots->count;
	EACH (spot, *spots) {
		if (chance(spots) * spots->spacing > spot->weight) {
			free(spot->registers);
			continue;
		}
		spot->weight = fmax(spot->weight, spots->spacing);
		spots->at[kept++] = *spot;
	}
	spots->count = kept;
}

void spots_add(struct spots *spots, const struct sample_id *id, const struct maps *maps,
	       uint64_t address, double weight, const struct snapshot *snapshot)
{
	const struct map *map = maps_find(maps, address);
	uint64_t wanted = x86_64_architecture.wanted;
	size_t size = SPOT_REGISTERS * sizeof(*snapshot->registers);

	if (spots->count >= MOST_SPOTS)
		thin_out(spots);

	struct spot *spot = APPEND(*spots);

	*spot = (struct spot){ map ? address - map->start + map->offset : 0,
			       map ? map->module : NO_NAME,
			       id->pid,
			       id->tid,
			       id->cpu,
			       fmax(weight, spots->spacing),
			       NULL };
	if (snapshot && (snapshot->known & wanted) == wanted)
		spot->registers = memcpy(xmalloc(size), snapshot->registers, size);
	spots->due = 2 * spots->spacing * chance(spots);
}

void spots_free(struct spots *spots)
{
	EACH (spot, *spots)
		free(spot->registers);
	free(spots->at);
	*spots = (struct spots){ 0 };
}
