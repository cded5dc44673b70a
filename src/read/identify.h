/* What kind of file is there, for one that is about to replace it. */
#ifndef READ_IDENTIFY_H
#define READ_IDENTIFY_H

enum content {
	CONTENT_OTHER, /* as a report of ours is */
	CONTENT_MODEL,
	CONTENT_PERF_DATA,
	CONTENT_COUNTS, /* any other recording */
	CONTENT_SAMPLE_FILE,
};

/* It reads no further than the first counts. */
enum content identify(const char *path);

#endif
