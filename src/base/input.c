#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/utf8.h"

enum { BUFFER_BYTES = UNPACK_HEAD_BYTES, POLL_MS = 200 };

#define GRACE_SECONDS 1.5

static double seconds_of(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double monotonic_seconds(void)
{
	return seconds_of(CLOCK_MONOTONIC);
}

double own_cpu_seconds(void)
{
	return seconds_of(CLOCK_THREAD_CPUTIME_ID);
}

/* False once the time allowed after Ctrl-C is over. */
static bool wait_for_writer(struct input *input)
{
	struct pollfd pipe = { .fd = input->fd, .events = POLLIN };

	do {
		if (!input->hooks.interrupted || !*input->hooks.interrupted)
			continue;
		if (input->deadline == 0)
			input->deadline = monotonic_seconds() + GRACE_SECONDS;
		if (monotonic_seconds() > input->deadline)
			return false;
	} while (poll(&pipe, 1, POLL_MS) <= 0);
	return true;
}

static int read_stored(void *context, char *to, size_t room, size_t *got, struct error *error)
{
	struct input *input = context;
	ssize_t count;

	do
		count = input->regular || wait_for_writer(input) ? read(input->fd, to, room) : 0;
	while (count < 0 && (errno == EINTR || errno == EAGAIN));
	if (count < 0)
		return FAIL(error, "cannot read: %s", strerror(errno));
	*got = (size_t)count;
	input->taken += *got;
	if (input->hooks.progress && input->size)
		input->hooks.progress(input->name, (double)input->taken / (double)input->size);
	return 0;
}

static int read_more(struct input *input, char *to, size_t room, size_t *got, struct error *error)
{
	*got = 0;
	if (input->ended)
		return 0;

	int status = input->unpack ? unpack_read(input->unpack, to, room, got, error)
				   : read_stored(input, to, room, got, error);

	input->ended = status || !*got;
	if (status)
		return FAIL(error, "%s: %s", input->name, error->message);
	if (input->unpack)
		input->packed_end = unpack_end(input->unpack);
	return 0;
}

int input_fill(struct input *input, size_t wanted, struct error *error)
{
	while (input->end - input->start < wanted && !input->ended) {
		size_t got;

		memmove(input->buffer, input->buffer + input->start, input->end - input->start);
		input->end -= input->start;
		input->start = 0;
		if (input->end == input->room) {
			input->room *= 2;
			input->buffer = xreallocarray(input->buffer, input->room, 1);
		}
		if (read_more(input, input->buffer + input->end, input->room - input->end, &got,
			      error))
			return -1;
		input->end += got;
	}
	return 0;
}

int input_read(struct input *input, char *to, size_t room, size_t *got, struct error *error)
{
	*got = MIN(room, input->end - input->start);
	if (*got) {
		memcpy(to, input->buffer + input->start, *got);
		input_consume(input, *got);
		return 0;
	}
	if (read_more(input, to, room, got, error))
		return -1;
	input->offset += *got;
	return 0;
}

int input_skip(struct input *input, uint64_t count, struct error *error)
{
	while (count) {
		if (input_fill(input, 1, error))
			return -1;

		size_t step = (size_t)MIN(count, input->end - input->start);

		if (!step)
			break;
		input_consume(input, step);
		count -= step;
	}
	return 0;
}

int input_verify(struct input *input, struct error *error)
{
	return input->unpack ? input_skip(input, UINT64_MAX, error) : 0;
}

const char *input_bad_end(const struct input *input)
{
	if (input->packed_end == UNPACK_CUT)
		return "the compressed data ends early or is damaged, and its checksum is missing";
	return input->packed_end == UNPACK_FOREIGN_TAIL ? "the compressed data is followed by "
							  "bytes that are damaged or not compressed"
							: NULL;
}

static int start_unpacking(struct input *input, struct error *error)
{
	if (input_fill(input, UNPACK_HEAD_BYTES, error))
		return -1;
	input->unpack = unpack_open(input_buffered(input),
				    &(struct packed_source){ read_stored, input }, error);
	input->end = 0;
	input->ended = false;
	return input->unpack ? 0 : FAIL(error, "%s: %s", input->name, error->message);
}

int input_open(struct input *input, const char *path, const struct input_hooks *hooks,
	       struct error *error)
{
	bool standard = !strcmp(path, "-");
	struct stat status;

	*input = (struct input){
		.name = text_printable(span_of(standard ? "stdin" : path)),
		.hooks = hooks ? *hooks : (struct input_hooks){ 0 },
		.buffer = xmalloc(BUFFER_BYTES),
		.room = BUFFER_BYTES,
	};
	input->fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			     : open(path, O_RDONLY | O_CLOEXEC);
	if (input->fd < 0 || fstat(input->fd, &status))
		return FAIL(error, "%s: cannot open: %s", input->name, strerror(errno));
	input->regular = S_ISREG(status.st_mode);
	input->owner = status.st_uid;
	input->size = input->regular ? (uint64_t)status.st_size : 0;
	if (input_fill(input, UNPACK_MAGIC_BYTES, error))
		return -1;
	return unpack_recognises(input_buffered(input)) ? start_unpacking(input, error) : 0;
}

void input_restart_from(struct input *input, int fd)
{
	dup3(fd, input->fd, O_CLOEXEC);
	input->size = (uint64_t)lseek(input->fd, 0, SEEK_END);
	lseek(input->fd, 0, SEEK_SET);
	unpack_close(input->unpack);
	input->unpack = NULL;
	input->regular = true;
	input->ended = false;
	input->taken = input->offset = input->start = input->end = 0;
}

void input_close(struct input *input)
{
	if (input->fd >= 0)
		close(input->fd);
	unpack_close(input->unpack);
	free(input->buffer);
	free(input->name);
}
