#include "profile/grid.h"

static void join_neighbours(struct grid *grid)
{
	struct sums *blocks = grid->blocks.at;

	for (size_t i = 1; i < grid->blocks.count; i++) {
		if (i % 2) {
			sums_merge(&blocks[i / 2], &blocks[i]);
			sums_free(&blocks[i]);
		} else {
			blocks[i / 2] = blocks[i];
			blocks[i] = (struct sums){ 0 };
		}
	}
	grid->blocks.count = (grid->blocks.count + 1) / 2;
	grid->shift++;
}

void grid_reach(struct grid *grid, uint64_t interval)
{
	while (interval >> grid->shift >= grid->most_blocks)
		join_neighbours(grid);
	EXTEND(grid->blocks, (size_t)(interval >> grid->shift) + 1);
}

void grid_free(struct grid *grid)
{
	EACH (block, grid->blocks)
		sums_free(block);
	free(grid->blocks.at);
}

struct sums blocks_sum(struct blocks blocks)
{
	struct sums sum = { 0 };

	for (size_t i = 0; i < blocks.count; i++)
		sums_merge(&sum, &blocks.at[i]);
	return sum;
}
