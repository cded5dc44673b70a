#include "read/perfdata/queue.h"

/* Items leave in nearly the order in which they came, so their bytes are used again block by
 * block. */
enum { BLOCK_BYTES = 1 << 17, WORD = sizeof(uint64_t) };
enum { CHUNKS = 16, CHUNK_ITEMS = 256 };

struct block {
	size_t used, users; /* the queue is one while it cuts from it */
};

struct block_list {
	struct block **at;
	size_t count, room;
};

/* An empty one ends the thread. */
struct chunk {
	struct queued_record items[CHUNK_ITEMS];
	size_t count;
	struct block_list spent; /* free once it has been delivered */
};

struct queue {
	deliver_fn *deliver;
	void *context;
	pthread_t thread;
	struct chunk *chunks; /* a ring; NULL without a thread */
	atomic_bool failed;
	struct error error;

	_Alignas(CACHE_LINES) struct block *block; /* that the next bytes are cut from */
	struct block_list spares;
	struct chunk *open;
	_Alignas(CACHE_LINES) struct tickets sent;
	_Alignas(CACHE_LINES) struct tickets delivered;
};

static void deliver_chunk(struct queue *queue, const struct chunk *chunk)
{
	enum { AHEAD = 4 };

	for (size_t i = 0, count = chunk->count; i < count && !queue->failed; i++) {
		/* Both lie in the other core's cache. */
		if (i + AHEAD < count)
			__builtin_prefetch(chunk->items[i + AHEAD].bytes);
		__builtin_prefetch(&chunk->items[MIN(i + 4 * (size_t)AHEAD, count - 1)]);
		if (queue->deliver(queue->context, &chunk->items[i], &queue->error))
			queue->failed = true;
	}
}

static void *deliver_chunks(void *context)
{
	struct queue *queue = context;

	for (size_t turn = 0;; turn++) {
		ticket_await(&queue->sent, turn + 1);
		if (!queue->chunks[turn % CHUNKS].count)
			return NULL;
		deliver_chunk(queue, &queue->chunks[turn % CHUNKS]);
		ticket_end(&queue->delivered);
	}
}

struct queue *queue_new(deliver_fn *deliver, void *context, bool wants_thread)
{
	struct queue *queue = allocated(aligned_alloc(CACHE_LINES, sizeof(*queue)));

	*queue = (struct queue){ .deliver = deliver,
				 .context = context,
				 .chunks = wants_thread ? xcalloc(CHUNKS, sizeof(struct chunk))
							: NULL,
				 .sent = TICKETS_INITIALIZER,
				 .delivered = TICKETS_INITIALIZER };
	if (wants_thread && !thread_start(&queue->thread, deliver_chunks, queue)) {
		free(queue->chunks);
		queue->chunks = NULL;
	}
	queue->open = queue->chunks;
	return queue;
}

static inline void release_block(struct queue *queue, struct block *block)
{
	if (!block || --block->users)
		return;

	struct block_list *list = queue->open ? &queue->open->spent : &queue->spares;

	*APPEND(*list) = block;
}

static struct block *block_of(char *bytes)
{
	return (void *)(bytes - (uintptr_t)bytes % BLOCK_BYTES);
}

inline void queue_drop_bytes(struct queue *queue, char *bytes)
{
	if (bytes)
		release_block(queue, block_of(bytes));
}

void queue_share_bytes(char *bytes)
{
	block_of(bytes)->users++;
}

/* A block's last word stays free, so that an empty piece still points into its block. */
char *queue_room(struct queue *queue, size_t least, char **end)
{
	if (!queue->block || queue->block->used + least > BLOCK_BYTES - WORD) {
		release_block(queue, queue->block);
		queue->block = queue->spares.count
				       ? queue->spares.at[--queue->spares.count]
				       : allocated(aligned_alloc(BLOCK_BYTES, BLOCK_BYTES));
		*queue->block = (struct block){ CACHE_LINES, 1 };
	}
	*end = (char *)queue->block + BLOCK_BYTES - WORD;
	return (char *)queue->block + queue->block->used;
}

char *queue_bytes(struct queue *queue, size_t size)
{
	char *end, *bytes = queue_room(queue, size, &end);

	queue->block->users++;
	queue->block->used += (size + WORD - 1) / WORD * WORD;
	return bytes;
}

static int status_of(const struct queue *queue, struct error *error)
{
	if (!queue->failed)
		return 0;
	*error = queue->error;
	return -1;
}

static void empty_chunk(struct queue *queue, struct chunk *chunk)
{
	EACH (block, chunk->spent)
		*APPEND(queue->spares) = *block;
	chunk->count = chunk->spent.count = 0;
}

static void send_chunk(struct queue *queue)
{
	size_t next = queue->sent.current + 1;

	ticket_end(&queue->sent);
	ticket_await(&queue->delivered, MAX(next + 1, CHUNKS) - CHUNKS);
	queue->open = &queue->chunks[next % CHUNKS];
	empty_chunk(queue, queue->open);
}

int queue_send(struct queue *queue, const struct queued_record *item, struct error *error)
{
	struct chunk *chunk = queue->open;

	if (!chunk) {
		int status = queue->deliver(queue->context, item, error);

		queue_drop_bytes(queue, item->bytes);
		return status;
	}
	chunk->items[chunk->count++] = *item;
	queue_drop_bytes(queue, item->bytes);
	if (chunk->count < CHUNK_ITEMS && !chunk->spent.count)
		return 0;
	send_chunk(queue);
	return status_of(queue, error);
}

int queue_wait(struct queue *queue, struct error *error)
{
	if (queue->open && queue->open->count)
		send_chunk(queue);
	ticket_await(&queue->delivered, queue->sent.current);
	return status_of(queue, error);
}

void queue_free(struct queue *queue)
{
	release_block(queue, queue->block);
	if (queue->chunks) {
		queue_wait(queue, &(struct error){ 0 });
		ticket_end(&queue->sent);
		pthread_join(queue->thread, NULL);
		for (size_t i = 0; i < CHUNKS; i++) {
			empty_chunk(queue, &queue->chunks[i]);
			free(queue->chunks[i].spent.at);
		}
	}
	EACH (block, queue->spares)
		free(*block);
	free(queue->spares.at);
	free(queue->chunks);
	free(queue);
}
