#include "base/codecs.h"

#include <stdint.h>

#include "base/memory.h"

static inline void advance(struct decoding *decoding, size_t in_left, size_t room_left)
{
	decoding->in = span_skip(decoding->in, decoding->in.length - in_left);
	decoding->out += decoding->room - room_left;
	decoding->room = room_left;
}

#ifdef HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>

static void *gzip_open(void)
{
	enum { WITH_GZIP_WRAPPER = 16 };
	z_stream *stream = xcalloc(1, sizeof(*stream));

	return allocated(inflateInit2(stream, MAX_WBITS + WITH_GZIP_WRAPPER) ? NULL : stream);
}

static enum decoded gzip_step(void *state, struct decoding *decoding)
{
	z_stream *stream = state;

	stream->next_in = (const Bytef *)decoding->in.at;
	stream->avail_in = (uInt)decoding->in.length;
	stream->next_out = (Bytef *)decoding->out;
	stream->avail_out = (uInt)decoding->room;

	int status = inflate(stream, Z_NO_FLUSH);

	advance(decoding, stream->avail_in, stream->avail_out);
	if (status == Z_STREAM_END)
		return DECODED_END;
	return status == Z_OK || status == Z_BUF_ERROR ? DECODED_SOME : DECODED_DAMAGED;
}

static void gzip_close(void *state)
{
	inflateEnd(state);
	free(state);
}

#define GZIP gzip_open, gzip_step, gzip_close
#else
#define GZIP NULL, NULL, NULL
#endif

#ifdef HAVE_LZMA
#include <lzma.h>

static void *xz_open(void)
{
	lzma_stream *stream = xcalloc(1, sizeof(*stream));

	return allocated(lzma_stream_decoder(stream, UINT64_MAX, 0) ? NULL : stream);
}

static enum decoded xz_step(void *state, struct decoding *decoding)
{
	lzma_stream *stream = state;

	stream->next_in = (const uint8_t *)decoding->in.at;
	stream->avail_in = decoding->in.length;
	stream->next_out = (uint8_t *)decoding->out;
	stream->avail_out = decoding->room;

	lzma_ret status = lzma_code(stream, LZMA_RUN);

	advance(decoding, stream->avail_in, stream->avail_out);
	if (status == LZMA_STREAM_END)
		return DECODED_END;
	return status == LZMA_OK || status == LZMA_BUF_ERROR ? DECODED_SOME : DECODED_DAMAGED;
}

static void xz_close(void *state)
{
	lzma_end(state);
	free(state);
}

#define XZ xz_open, xz_step, xz_close
#else
#define XZ NULL, NULL, NULL
#endif

#ifdef HAVE_BZIP2
#include <bzlib.h>

static void *bzip2_open(void)
{
	bz_stream *stream = xcalloc(1, sizeof(*stream));

	return allocated(BZ2_bzDecompressInit(stream, 0, 0) ? NULL : stream);
}

static enum decoded bzip2_step(void *state, struct decoding *decoding)
{
	bz_stream *stream = state;

	stream->next_in = (char *)decoding->in.at;
	stream->avail_in = (unsigned)decoding->in.length;
	stream->next_out = decoding->out;
	stream->avail_out = (unsigned)decoding->room;

	int status = BZ2_bzDecompress(stream);

	advance(decoding, stream->avail_in, stream->avail_out);
	if (status == BZ_STREAM_END)
		return DECODED_END;
	return status == BZ_OK ? DECODED_SOME : DECODED_DAMAGED;
}

static void bzip2_close(void *state)
{
	BZ2_bzDecompressEnd(state);
	free(state);
}

#define BZIP2 bzip2_open, bzip2_step, bzip2_close
#else
#define BZIP2 NULL, NULL, NULL
#endif

#ifdef HAVE_ZSTD
#include <zstd.h>
#include <zstd_errors.h>

static void *zstd_open(void)
{
	return allocated(ZSTD_createDStream());
}

static enum decoded zstd_step(void *state, struct decoding *decoding)
{
	ZSTD_inBuffer in = { decoding->in.at, decoding->in.length, 0 };
	ZSTD_outBuffer out = { decoding->out, decoding->room, 0 };
	size_t status = ZSTD_decompressStream(state, &out, &in);

	advance(decoding, in.size - in.pos, out.size - out.pos);
	if (!ZSTD_isError(status))
		return status ? DECODED_SOME : DECODED_END;
	return ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge
		       ? DECODED_TOO_LARGE
		       : DECODED_DAMAGED;
}

static void zstd_close(void *state)
{
	ZSTD_freeDStream(state);
}

#define ZSTD zstd_open, zstd_step, zstd_close
#else
#define ZSTD NULL, NULL, NULL
#endif

static const struct {
	const char *magic;
	struct codec codec;
} known[] = {
	{ "\037\213", { "gzip", "zlib1g-dev", GZIP } },
	{ "\3757zXZ", { "xz", "liblzma-dev", XZ } },
	{ "BZh", { "bzip2", "libbz2-dev", BZIP2 } },
	{ "\050\265\057\375", { "zstd", "libzstd-dev", ZSTD } },
	/* The frames to skip that pzstd and the seekable format write. */
	{ "P*M\030", { "zstd", "libzstd-dev", ZSTD } },
	{ "^*M\030", { "zstd", "libzstd-dev", ZSTD } },
};

const struct codec *codec_of(struct span start)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (start.length >= strlen(known[i].magic) &&
		    !memcmp(start.at, known[i].magic, strlen(known[i].magic)))
			return &known[i].codec;
	return NULL;
}
