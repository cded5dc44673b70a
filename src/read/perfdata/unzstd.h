/*
 * The zstd stream inside a recording of perf record -z. It comes in pieces between other records,
 * and never ends its frame, so base/unpack.h, which reads whole streams, does not serve.
 */
#ifndef READ_PERFDATA_UNZSTD_H
#define READ_PERFDATA_UNZSTD_H

#include "base/error.h"

struct unzstd;

/* NULL if this build has no libzstd. */
struct unzstd *unzstd_new(struct error *error);
void unzstd_free(struct unzstd *stream);
/* The bytes must stay in place until unzstd_read() has nothing more to give. */
void unzstd_feed(struct unzstd *stream, const void *bytes, size_t length);
/* *got is 0 when the stream needs feeding. */
int unzstd_read(struct unzstd *stream, void *to, size_t room, size_t *got, struct error *error);

#endif
