#include "symbols/search.h"

#include "base/text.h"

char *build_id_path(const char *directory, const struct build_id *id, const char *suffix)
{
	char *path = xasprintf("%s/.build-id/", directory);

	for (size_t i = 0; i < id->size; i++)
		text_append(&path, i ? "%02x" : "%02x/", id->bytes[i]);
	text_append(&path, "%s", suffix);
	return path;
}

int perf_cache_open(const struct symbol_search *search, const struct build_id *id,
		    const char *suffix, struct authors *authors)
{
	const char *own = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
	char *cache = own && !search->symfs ? xstrdup(own)
					    : xasprintf("%s/.debug", search->symfs ? search->symfs
								     : home	   ? home
										   : ""),
	     *path = build_id_path("", id, suffix);
	int fd = id->size ? named_file_open(cache, path, authors) : -1;

	free(path);
	free(cache);
	return fd;
}

int search_open(const struct symbol_search *search, int root, const char *path,
		struct authors *authors)
{
	int fd = root ? named_file_open_in(root, path, authors) : -1;

	return fd >= 0 ? fd : named_file_open(search->symfs, path, authors);
}

bool search_has_servers(void)
{
	const char *servers = getenv("DEBUGINFOD_URLS");

	return servers && *servers;
}
