#include "base/unpack.h"

#include "base/codecs.h"

/* Recordings shrink 5 to 50 times. Far more than that is a file made to keep us busy for hours. */
enum { MAX_EXPANSION = 2000, EXPANSION_FREE_BYTES = 256 << 20 };

int check_expansion(uint64_t packed, uint64_t unpacked, struct error *error)
{
	if (unpacked <= EXPANSION_FREE_BYTES || unpacked / MAX_EXPANSION <= packed)
		return 0;
	return FAIL(error,
		    "the compressed data expands more than %d times, which is the limit\n"
		    "If it really is a recording, decompress it first.",
		    MAX_EXPANSION);
}

struct unpack {
	const struct codec *codec;
	void *stream; /* NULL between two */
	struct packed_source rest;
	struct span waiting; /* in .packed, and not decoded yet */
	uint64_t fed, given;
	bool is_drained; /* the source has no more */
	enum unpack_end end;
	char packed[UNPACK_HEAD_BYTES];
};

bool unpack_recognises(struct span start)
{
	return codec_of(start);
}

static int fill(struct unpack *unpack, size_t wanted, struct error *error)
{
	while (unpack->waiting.length < wanted && !unpack->is_drained) {
		size_t kept = unpack->waiting.length, got;

		unpack->waiting.at = memmove(unpack->packed, unpack->waiting.at, kept);
		if (unpack->rest.read(unpack->rest.context, unpack->packed + kept,
				      sizeof(unpack->packed) - kept, &got, error))
			return -1;
		unpack->waiting.length += got;
		unpack->fed += got;
		unpack->is_drained = !got;
	}
	return 0;
}

/* Zeros may pad a stream. Anything else that follows it is another stream, or does not belong. */
static int next_stream(struct unpack *unpack, struct error *error)
{
	for (;; unpack->waiting = span_skip(unpack->waiting, 1)) {
		if (fill(unpack, UNPACK_MAGIC_BYTES, error))
			return -1;
		if (!unpack->waiting.length || *unpack->waiting.at)
			break;
	}

	const struct codec *codec = codec_of(unpack->waiting);

	if (!codec) {
		unpack->end = unpack->waiting.length ? UNPACK_FOREIGN_TAIL : UNPACK_WHOLE;
		return 0;
	}
	if (!codec->open)
		return FAIL(error,
			    "compressed with %s, which this build cannot read\n"
			    "Pipe it through  %s -dc  or build spire-perf with %s.",
			    codec->name, codec->name, codec->package);
	unpack->codec = codec;
	unpack->stream = codec->open();
	return 0;
}

static int decode(struct unpack *unpack, char *to, size_t room, size_t *got, struct error *error)
{
	struct decoding decoding = { unpack->waiting, to, MIN(room, INT32_MAX) };
	enum decoded outcome = unpack->codec->step(unpack->stream, &decoding);

	*got = (size_t)(decoding.out - to);
	unpack->given += *got;
	unpack->waiting = decoding.in;
	if (outcome == DECODED_TOO_LARGE)
		return FAIL(error, "its zstd window is past the limit of 128 MiB\n"
				   "Pipe it through  zstd -dc --long=31");
	if (outcome == DECODED_DAMAGED)
		return FAIL(error,
			    "the %s data is damaged at or before byte %llu\n"
			    "Copy or record the file again.",
			    unpack->codec->name,
			    (unsigned long long)(unpack->fed - unpack->waiting.length));
	if (outcome == DECODED_END) {
		unpack->codec->close(unpack->stream);
		unpack->stream = NULL;
	} else if (!*got && !unpack->waiting.length) {
		unpack->end = unpack->is_drained ? UNPACK_CUT : UNPACK_NOT_YET;
		return fill(unpack, 1, error);
	}
	return check_expansion(unpack->fed, unpack->given, error);
}

int unpack_read(struct unpack *unpack, char *to, size_t room, size_t *got, struct error *error)
{
	for (*got = 0; !*got && !unpack->end;)
		if (unpack->stream ? decode(unpack, to, room, got, error)
				   : next_stream(unpack, error))
			return -1;
	return 0;
}

static struct unpack *start(struct span head, const struct packed_source *rest)
{
	struct unpack *unpack = xcalloc(1, sizeof(*unpack));

	unpack->rest = *rest;
	unpack->is_drained = !rest->read;
	unpack->waiting =
		(struct span){ memcpy(unpack->packed, head.at, head.length), head.length };
	unpack->fed = head.length;
	return unpack;
}

/* Decompressing is far quicker than parsing, so the head is tried against the limit by itself. */
static int check_head(struct span head, struct error *error)
{
	struct unpack *trial = start(head, &(struct packed_source){ 0 });
	char *discarded = xmalloc(UNPACK_HEAD_BYTES);
	int status = 0;

	for (size_t got = 1; got && !status;)
		status = unpack_read(trial, discarded, UNPACK_HEAD_BYTES, &got, error);
	free(discarded);
	unpack_close(trial);
	return status;
}

struct unpack *unpack_open(struct span head, const struct packed_source *rest, struct error *error)
{
	return check_head(head, error) ? NULL : start(head, rest);
}

enum unpack_end unpack_end(const struct unpack *unpack)
{
	return unpack->end;
}

void unpack_close(struct unpack *unpack)
{
	if (unpack && unpack->stream)
		unpack->codec->close(unpack->stream);
	free(unpack);
}
