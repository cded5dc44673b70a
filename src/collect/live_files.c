/*
 * A map's path may start at our root or at the process's own, and another file may have taken the
 * name. So each place is tried for the inode that was mapped. A file that was written to since then
 * is not the one that ran.
 */
#include "collect/live_files.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "collect/task_look.h"

enum place { OUR_ROOT, ITS_ROOT, ITS_PROGRAM, ITS_MAP_FILES, PLACE_COUNT };

/* A file that may be the mapped one. */
struct candidate {
	struct proc_path root;
	const char *path; /* from that root */
	struct stat status;
	bool is_certain; /* else it is opened only if the process's user could read it */
};

static bool cut_deleted(struct span *path)
{
	static const char mark[] = " (deleted)";
	size_t kept = path->length - MIN(path->length, strlen(mark));
	bool is_deleted = span_is(span_skip(*path, kept), mark);

	path->length = is_deleted ? kept : path->length;
	return is_deleted;
}

/* A date in the future is of another machine's clock, and tells nothing. */
static bool is_since_mapping(struct timespec date, const struct observation *map)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);

	double age =
		(double)(now.tv_sec - date.tv_sec) + (double)(now.tv_nsec - date.tv_nsec) / 1e9;

	return map->id.time && age >= 0 && age < proc_now() - (double)map->id.time / 1e9;
}

static struct candidate candidate_at(enum place place, const struct observation *map,
				     const char *path)
{
	uint32_t thread = map->id.tid;
	struct candidate file = { .path = place <= ITS_ROOT ? path : "" };

	if (place == ITS_MAP_FILES)
		file.root = proc_path("/proc/%u/map_files/%llx-%llx", thread,
				      (unsigned long long)map->map.range.start,
				      (unsigned long long)map->map.range.end);
	else if (place != OUR_ROOT)
		file.root = proc_path("/proc/%u/%s", thread, place == ITS_ROOT ? "root" : "exe");

	char *whole = xasprintf("%s%s", file.root.text, file.path);

	if (stat(whole, &file.status))
		file.status = (struct stat){ 0 };
	file.is_certain = file.status.st_ino == map->map.file.inode &&
			  (file.status.st_dev == map->map.file.device || place > ITS_ROOT);
	free(whole);
	return file;
}

/* An overlay shows another device than the kernel's record has, and may show another inode. */
static struct candidate find_file(const struct observation *map, const char *path, bool is_deleted)
{
	for (enum place place = is_deleted ? ITS_PROGRAM : OUR_ROOT;
	     place < PLACE_COUNT && *path == '/'; place++) {
		struct candidate file = candidate_at(place, map, path);
		bool has_kept_name = place == ITS_ROOT &&
				     file.status.st_dev != map->map.file.device &&
				     !is_since_mapping(file.status.st_ctim, map);

		if (S_ISREG(file.status.st_mode) &&
		    (file.status.st_ino == map->map.file.inode || has_kept_name))
			return is_since_mapping(file.status.st_mtim, map) ? (struct candidate){ 0 }
									  : file;
	}
	return (struct candidate){ 0 };
}

static int open_candidate(struct module *module, const struct candidate *file, uint32_t thread)
{
	char *whole = xasprintf("%s%s", file->root.text, file->path);
	struct stat opened;

	if (!file->is_certain)
		authors_add(&module->authors, task_user_of((pid_t)thread));

	int fd = file->is_certain ? open_regular(whole)
				  : named_file_open_in(*file->root.text ? module->root : 0,
						       file->path, &module->authors);

	free(whole);
	if (fd >= 0 && !fstat(fd, &opened) && opened.st_ino == file->status.st_ino &&
	    opened.st_dev == file->status.st_dev) {
		authors_add(&module->authors, opened.st_uid);
		return fd;
	}
	if (fd >= 0)
		close(fd);
	return -1;
}

static void place_perf_map(struct code *code, struct module *module, pid_t thread)
{
	pid_t process = task_own_process_id(thread);

	module->root = roots_find(&code->roots, thread);
	module->own_path =
		process > 0 ? arena_printf(&code->arena, "/tmp/perf-%d.map", (int)process) : NULL;
}

const struct map *live_files_map(struct machine *machine, struct observation map)
{
	bool is_deleted = cut_deleted(&map.map.path);
	char *path = xstrndup(map.map.path.at, map.map.path.length);
	struct candidate file = find_file(&map, path, is_deleted);
	uint64_t build[] = { map.map.file.device, map.map.file.inode,
			     (uint64_t)file.status.st_mtim.tv_sec,
			     (uint64_t)file.status.st_mtim.tv_nsec };

	map.map.build = KEY(build);
	map.map.file = (struct file_identity){ 0 };
	machine_observe(machine, &map);

	const struct map *made = maps_find(machine_maps(machine, map.id.pid), map.map.range.start);
	struct module *module = made ? machine->code->modules.at[made->module] : NULL;

	if (module && module->kind == MODULE_GENERATED && !module->is_of_known_user) {
		authors_add(&module->authors, task_user_of((pid_t)map.id.tid));
		module->is_of_known_user = true;
		place_perf_map(machine->code, module, (pid_t)map.id.tid);
	} else if (module && module->kind == MODULE_FILE && module->state == MODULE_UNREAD) {
		module->root = roots_find(&machine->code->roots, (pid_t)map.id.tid);

		int fd = file.path ? open_candidate(module, &file, map.id.tid) : -1;
		module_open(module, &machine->code->binaries, &fd);
		if (fd >= 0)
			close(fd);
	}
	free(path);
	return made;
}
