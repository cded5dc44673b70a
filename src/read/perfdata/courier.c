#include "read/perfdata/courier.h"

/* Items leave in nearly the order in which they came, so their bytes are used again block by block.
 */
enum { BLOCK_BYTES = 1 << 17, WORD = sizeof(uint64_t) };
enum { PARCELS = 16, PARCEL_ITEMS = 256 };

struct block {
	size_t used, users; /* the courier is one while it cuts from it */
};

struct block_list {
	struct block **at;
	size_t count, room;
};

/* An empty one ends the thread. */
struct parcel {
	struct item items[PARCEL_ITEMS];
	size_t count;
	struct block_list spent; /* free once it has been delivered */
};

struct courier {
	deliver_fn *deliver;
	void *context;
	pthread_t thread;
	struct parcel *parcels; /* a ring; NULL without a thread */
	atomic_bool failed;
	struct error error;

	_Alignas(CACHE_LINES) struct block *block; /* that the next bytes are cut from */
	struct block_list spares;
	struct parcel *open;
	_Alignas(CACHE_LINES) struct turns sent;
	_Alignas(CACHE_LINES) struct turns delivered;
};

static void deliver_parcel(struct courier *courier, const struct parcel *parcel)
{
	enum { AHEAD = 4 };

	for (size_t i = 0, count = parcel->count; i < count && !courier->failed; i++) {
		/* Both lie in the other core's cache. */
		if (i + AHEAD < count)
			__builtin_prefetch(parcel->items[i + AHEAD].bytes);
		__builtin_prefetch(&parcel->items[MIN(i + 4 * (size_t)AHEAD, count - 1)]);
		if (courier->deliver(courier->context, &parcel->items[i], &courier->error))
			courier->failed = true;
	}
}

static void *deliver_parcels(void *context)
{
	struct courier *courier = context;

	for (size_t turn = 0;; turn++) {
		turn_await(&courier->sent, turn + 1);
		if (!courier->parcels[turn % PARCELS].count)
			return NULL;
		deliver_parcel(courier, &courier->parcels[turn % PARCELS]);
		turn_end(&courier->delivered);
	}
}

struct courier *courier_new(deliver_fn *deliver, void *context, bool wants_thread)
{
	struct courier *courier = allocated(aligned_alloc(CACHE_LINES, sizeof(*courier)));

	*courier =
		(struct courier){ .deliver = deliver,
				  .context = context,
				  .parcels = wants_thread ? xcalloc(PARCELS, sizeof(struct parcel))
							  : NULL,
				  .sent = TURNS_INITIALIZER,
				  .delivered = TURNS_INITIALIZER };
	if (wants_thread && !thread_start(&courier->thread, deliver_parcels, courier)) {
		free(courier->parcels);
		courier->parcels = NULL;
	}
	courier->open = courier->parcels;
	return courier;
}

static inline void release_block(struct courier *courier, struct block *block)
{
	if (!block || --block->users)
		return;

	struct block_list *list = courier->open ? &courier->open->spent : &courier->spares;

	*APPEND(*list) = block;
}

static struct block *block_of(char *bytes)
{
	return (void *)(bytes - (uintptr_t)bytes % BLOCK_BYTES);
}

inline void courier_drop_bytes(struct courier *courier, char *bytes)
{
	if (bytes)
		release_block(courier, block_of(bytes));
}

void courier_share_bytes(char *bytes)
{
	block_of(bytes)->users++;
}

/* A block's last word stays free, so that an empty piece still points into its block. */
char *courier_room(struct courier *courier, size_t least, char **end)
{
	if (!courier->block || courier->block->used + least > BLOCK_BYTES - WORD) {
		release_block(courier, courier->block);
		courier->block = courier->spares.count
					 ? courier->spares.at[--courier->spares.count]
					 : allocated(aligned_alloc(BLOCK_BYTES, BLOCK_BYTES));
		*courier->block = (struct block){ CACHE_LINES, 1 };
	}
	*end = (char *)courier->block + BLOCK_BYTES - WORD;
	return (char *)courier->block + courier->block->used;
}

char *courier_bytes(struct courier *courier, size_t size)
{
	char *end, *bytes = courier_room(courier, size, &end);

	courier->block->users++;
	courier->block->used += (size + WORD - 1) / WORD * WORD;
	return bytes;
}

static int status_of(const struct courier *courier, struct error *error)
{
	if (!courier->failed)
		return 0;
	*error = courier->error;
	return -1;
}

static void empty_parcel(struct courier *courier, struct parcel *parcel)
{
	EACH (block, parcel->spent)
		*APPEND(courier->spares) = *block;
	parcel->count = parcel->spent.count = 0;
}

static void send_parcel(struct courier *courier)
{
	size_t next = courier->sent.current + 1;

	turn_end(&courier->sent);
	turn_await(&courier->delivered, MAX(next + 1, PARCELS) - PARCELS);
	courier->open = &courier->parcels[next % PARCELS];
	empty_parcel(courier, courier->open);
}

int courier_send(struct courier *courier, const struct item *item, struct error *error)
{
	struct parcel *parcel = courier->open;

	if (!parcel) {
		int status = courier->deliver(courier->context, item, error);

		courier_drop_bytes(courier, item->bytes);
		return status;
	}
	parcel->items[parcel->count++] = *item;
	courier_drop_bytes(courier, item->bytes);
	if (parcel->count < PARCEL_ITEMS && !parcel->spent.count)
		return 0;
	send_parcel(courier);
	return status_of(courier, error);
}

int courier_wait(struct courier *courier, struct error *error)
{
	if (courier->open && courier->open->count)
		send_parcel(courier);
	turn_await(&courier->delivered, courier->sent.current);
	return status_of(courier, error);
}

void courier_free(struct courier *courier)
{
	release_block(courier, courier->block);
	if (courier->parcels) {
		courier_wait(courier, &(struct error){ 0 });
		turn_end(&courier->sent);
		pthread_join(courier->thread, NULL);
		for (size_t i = 0; i < PARCELS; i++) {
			empty_parcel(courier, &courier->parcels[i]);
			free(courier->parcels[i].spent.at);
		}
	}
	EACH (block, courier->spares)
		free(*block);
	free(courier->spares.at);
	free(courier->parcels);
	free(courier);
}
