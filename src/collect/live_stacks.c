#include "collect/live_stacks.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

#include "collect/proc.h"

/* How soon maps are read again: for an address that they lack, and after a broken stack. */
#define UNMAPPED_SECONDS 0.005
#define BROKEN_SECONDS 0.25

enum { MAX_PROCESSES = 64, PAGE_BYTES = 4096, STACK_PAGES = LIVE_STACK_BYTES / PAGE_BYTES };

#if defined(__x86_64__)
const struct architecture *const live_architecture = &x86_64_architecture;
#elif defined(__aarch64__)
const struct architecture *const live_architecture = &aarch64_architecture;
#else
const struct architecture *const live_architecture = NULL;
#endif

struct live_process {
	pid_t pid;
	uint64_t program; /* the hash of its path: when that changes, the process has called exec */
	struct maps *maps;
	double mapped_at;
	bool was_broken;
};

/* The effective one. /proc itself says root of a process that has changed its user. */
static uid_t user_of(pid_t process)
{
	char status[1024];
	const char *line = span_find(
		proc_start(TASK_PATH(process, process, "status"), NULL, status, sizeof(status)),
		"\nUid:\t");
	const char *effective = line ? strchr(line + strlen("\nUid:\t"), '\t') : NULL;

	return effective ? (uid_t)strtoul(effective, NULL, 10) : (uid_t)-1;
}

/* A line of /proc/PID/maps. */
struct mapping {
	struct map map;
	dev_t device;
	ino_t inode;
	bool is_deleted;
};

/* As the process sees it, since it may be in a container. Another file may have taken the name. */
static int open_by_name(struct module *module, pid_t process, const struct mapping *mapping)
{
	char *root = xasprintf("/proc/%d/root", process),
	     *path = xasprintf("%s%s", root, module->path);
	int fd = open_regular(path);
	struct stat file;

	if (fd >= 0 &&
	    (fstat(fd, &file) || file.st_dev != mapping->device || file.st_ino != mapping->inode)) {
		close(fd);
		authors_add(&module->authors, user_of(process));
		fd = named_file_open(root, module->path, &module->authors);
	}
	free(path);
	free(root);
	return fd;
}

static int open_deleted(const struct module *module, const struct live_process *process,
			const struct map *map)
{
	char *path =
		hash_bytes(module->path, strlen(module->path)) == process->program
			? xasprintf("/proc/%d/exe", process->pid)
			: xasprintf("/proc/%d/map_files/%llx-%llx", process->pid,
				    (unsigned long long)map->start, (unsigned long long)map->end);
	int fd = open_regular(path);

	free(path);
	return fd;
}

/* At once, as its files may soon be gone. */
static void open_module(struct code *code, struct module *module,
			const struct live_process *process, const struct mapping *mapping)
{
	if (module->kind == MODULE_GENERATED && !module->is_of_known_user) {
		authors_add(&module->authors, user_of(process->pid));
		module->is_of_known_user = true;
	}
	if (module->kind != MODULE_FILE)
		return;

	int fd = mapping->is_deleted ? open_deleted(module, process, &mapping->map)
				     : open_by_name(module, process->pid, mapping);
	struct stat file;

	if (!fstat(fd, &file))
		authors_add(&module->authors, file.st_uid);
	module_open(module, &code->binaries, &fd);
	if (fd >= 0)
		close(fd);
}

static bool cut_deleted(struct span *path)
{
	static const char mark[] = " (deleted)";
	size_t kept = path->length - MIN(path->length, strlen(mark));
	bool is_deleted = span_is(span_skip(*path, kept), mark);

	path->length = is_deleted ? kept : path->length;
	return is_deleted;
}

/* start-end permissions offset device inode path */
static void take_map(struct code *code, struct live_process *process, const char *line)
{
	struct span rest = { line, strcspn(line, "\n") }, range = span_word(&rest),
		    permissions = span_word(&rest), offset = span_word(&rest),
		    device = span_word(&rest), inode = span_word(&rest), path = span_trim(rest);
	char *end;
	struct mapping mapping = { .map.start = strtoull(range.at, &end, 16) };

	if (permissions.length < 3 || permissions.at[2] != 'x')
		return;
	mapping.map.end = strtoull(end + 1, NULL, 16);
	mapping.map.offset = strtoull(offset.at, NULL, 16);

	unsigned major = (unsigned)strtoul(device.at, &end, 16);

	mapping.device = makedev(major, (unsigned)strtoul(end + 1, NULL, 16));
	mapping.inode = strtoull(inode.at, NULL, 10);
	mapping.is_deleted = cut_deleted(&path);

	struct module *module = module_of_map(code, (uint32_t)process->pid, &mapping.map, path,
					      span_between(device.at, span_end(inode)));

	if (module->state == MODULE_UNREAD)
		open_module(code, module, process, &mapping);
	maps_insert(&process->maps, mapping.map);
}

static void read_maps(struct code *code, struct live_process *process)
{
	char path[32], line[PATH_MAX + 128];

	snprintf(path, sizeof(path), "/proc/%d/maps", process->pid);

	FILE *file = fopen(path, "re");

	process->mapped_at = proc_now();
	process->was_broken = false;
	while (file && fgets(line, sizeof(line), file))
		take_map(code, process, line);
	if (file)
		fclose(file);
}

/* 0 if it has ended. */
static uint64_t program_of(pid_t pid)
{
	char path[32], program[PATH_MAX];

	snprintf(path, sizeof(path), "/proc/%d/exe", pid);

	ssize_t length = readlink(path, program, sizeof(program));
	struct span name = { program, (size_t)MAX(length, 0) };

	cut_deleted(&name);
	return length > 0 ? hash_bytes(name.at, name.length) : 0;
}

static struct live_process *process_of(struct live_stacks *live, pid_t pid)
{
	struct live_process found = { .pid = pid };
	uint64_t program = program_of(pid);
	size_t kept = 0;

	EACH (process, live->processes)
		if (process->pid == pid)
			found = *process;
		else if (process == live->processes.at && live->processes.count == MAX_PROCESSES)
			maps_release(process->maps);
		else
			live->processes.at[kept++] = *process;
	live->processes.count = kept;
	if (program && program != found.program) {
		maps_release(found.maps);
		found = (struct live_process){ .pid = pid, .program = program };
	}
	*APPEND(live->processes) = found;
	return &LAST(live->processes);
}

/* Page by page, as the stack may end within them. */
static struct span copy_stack(pid_t process, uint64_t start, char *buffer)
{
	struct iovec remote[STACK_PAGES], local = { buffer, LIVE_STACK_BYTES };

	for (size_t i = 0; i < STACK_PAGES; i++) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's */
		remote[i].iov_base = (void *)(uintptr_t)start;
		remote[i].iov_len = PAGE_BYTES - start % PAGE_BYTES;
		start += remote[i].iov_len;
	}

	ssize_t length = process_vm_readv(process, &local, 1, remote, STACK_PAGES, 0);

	return (struct span){ buffer, (size_t)MAX(length, 0) };
}

void live_stacks_add(struct live_stacks *live, pid_t pid, struct snapshot snapshot,
		     struct stack *stack)
{
	char buffer[LIVE_STACK_BYTES];

	if (!snapshot.stack.length)
		snapshot.stack = copy_stack(pid, snapshot.registers[live_architecture->sp], buffer);

	struct live_process *process = process_of(live, pid);
	double age = proc_now() - process->mapped_at;

	if (maps_find(process->maps, snapshot.registers[live_architecture->pc])
		    ? process->was_broken && age > BROKEN_SECONDS
		    : age > UNMAPPED_SECONDS)
		read_maps(live->unwinder.code, process);
	snapshot.maps = process->maps;
	process->was_broken |= !unwind(&live->unwinder, &snapshot, stack);
}

void live_stacks_free(struct live_stacks *live)
{
	EACH (process, live->processes)
		maps_release(process->maps);
	free(live->processes.at);
	unwinder_free(&live->unwinder);
}
