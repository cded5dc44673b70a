#include "symbols/owner.h"

#include "base/memory.h"
#include "base/span.h"
#include "base/text.h"

/*
 * The first row that has a pattern for a file's name decides. The patterns are whole names, as a
 * user's program may begin with any word.
 */
static const struct known_module {
	const char *names;
	struct ownership ownership;
} known_modules[] = {
	{ "libc.so* libc-2.*.so libc.musl-*.so* ld.so* ld64.so* ld-*.so ld-*.so.[0-9]* "
	  "libpthread.so* libpthread-*.so librt.so* librt-*.so libdl.so* libdl-*.so libm.so* "
	  "libm-2.*.so libstdc++.so* libc++.so* libc++abi.so* libgcc_s.so* libgcc_s-*.so* "
	  "libgomp.so* libgomp-*.so* libomp.so* libstd-*.so",
	  { OWNER_RUNTIME, false } },
	{ "vmlinux vmlinux.debug vmlinux-[0-9]* *.ko *.ko.gz *.ko.xz *.ko.zst *.ko.debug",
	  { OWNER_KERNEL, false } },
	{ "python python[23] python[23].[0-9] python3.[0-9][0-9] python3.[0-9]*[dmt] "
	  "libpython[23]*.so*",
	  { OWNER_USER, true } },
	{ NODE_PROGRAMS " libnode.so* libuv.so*", { OWNER_USER, true } },
	{ "java libjvm.so libjli.so libjava.so libjimage.so libnio.so libnet.so",
	  { OWNER_USER, true } },
};

/* C, C++, Rust and Go. */
static const char *const runtime_functions[] = { "__",
						 "_IO_",
						 "_dl_",
						 "_int_",
						 "pthread_",
						 "operator new",
						 "operator delete",
						 "std::",
						 "core::",
						 "alloc::",
						 "<std::",
						 "<core::",
						 "<alloc::",
						 "hashbrown::",
						 "<hashbrown::",
						 "runtime.",
						 "runtime/",
						 "syscall.",
						 "internal/",
						 "os." };

static const char *const runtime_sources[] = { "/usr/include/", "/usr/lib/gcc/",
					       "/usr/lib/llvm", "/usr/lib/clang/",
					       "/rustc/",	"/usr/src/rustc",
					       "/rust/deps/",	"/cargo/registry/" };

static bool starts_with_any(const char *text, const char *const *starts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (*text == *starts[i] && !strncmp(text, starts[i], strlen(starts[i])))
			return true;
	return false;
}

/* perf puts brackets around what is no file: the kernel, its modules and special mappings. */
static enum owner owner_in_brackets(struct span name)
{
	if (span_starts(name, "[vdso") || span_is_any(name, "[vsyscall] [vectors]"))
		return OWNER_RUNTIME;
	if (span_is_any(name, "[unknown] [stack] [heap]"))
		return OWNER_UNKNOWN;
	return span_starts(name, "[JIT]") ? OWNER_USER : OWNER_KERNEL;
}

struct ownership ownership_of_module(const char *path)
{
	if (*path == '[')
		return (struct ownership){ owner_in_brackets(span_of(path)), false };
	for (size_t i = 0; i < ARRAY_SIZE(known_modules); i++)
		if (text_matches_any(known_modules[i].names, path_base(path)))
			return known_modules[i].ownership;
	return (struct ownership){ OWNER_USER, strstr(path, "/lib-dynload/") };
}

enum owner owner_of_python(struct span file)
{
	bool is_standard =
		span_starts(file, "<frozen ") ||
		((span_find(file, "/lib/python3") || span_find(file, "/lib64/python3")) &&
		 !span_find(file, "-packages/"));

	return is_standard ? OWNER_STANDARD : OWNER_SCRIPT;
}

enum owner owner_of_java(struct span class_name)
{
	size_t first = 0;

	while (first < class_name.length && !strchr("./", class_name.at[first]))
		first++;
	return first < class_name.length && span_is_any((struct span){ class_name.at, first },
							"java javax jdk sun")
		       ? OWNER_STANDARD
		       : OWNER_SCRIPT;
}

/* Fortran's modules and Cython begin the user's functions with two underscores too. */
bool function_is_of_runtime(const char *name)
{
	if (strstr(name, "_MOD_") || span_starts(span_of(name), "__pyx"))
		return false;
	return starts_with_any(name, runtime_functions, ARRAY_SIZE(runtime_functions)) ||
	       strstr(name, "@plt") || strstr(name, "$plt") ||
	       span_is_any(span_of(name), "_start start_thread clone clone3 sysmalloc");
}

bool source_is_of_runtime(const char *path)
{
	return starts_with_any(path, runtime_sources, ARRAY_SIZE(runtime_sources)) ||
	       strstr(path, "/include/c++/");
}

static const char wrappers[] =
	"syscall read write pread pwrite readv writev preadv pwritev open openat close lseek "
	"stat lstat fstat fstatat statx access faccessat readlink getdents mkdir rmdir unlink "
	"unlinkat rename renameat ftruncate fallocate fsync fdatasync fcntl ioctl flock dup "
	"dup2 pipe pipe2 sendfile splice copy_file_range socket connect accept accept4 shutdown "
	"send sendto sendmsg sendmmsg recv recvfrom recvmsg recvmmsg getsockopt setsockopt poll "
	"ppoll select pselect epoll_wait epoll_pwait epoll_ctl mmap munmap mremap mprotect "
	"madvise msync brk fork vfork clone clone3 execve wait4 kill getpid getppid gettid "
	"getuid geteuid getrusage getrandom times sched_yield clock_nanosleep sigaction "
	"pthread_sigmask lll_lock_wait lll_lock_wake futex_abstimed_wait_common";

/* glibc has several names for each, as __GI___libc_read, __open64_nocancel and pread64. */
bool function_wraps_system_call(const char *name)
{
	static const char *const starts[] = { "GI_", "libc_", "internal_" };
	static const char *const ends[] = { "_nocancel", "_cancel_arch", "_cancel", "64" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		name += strspn(name, "_");
		name += span_starts(span_of(name), starts[i]) ? strlen(starts[i]) : 0;
	}

	struct span plain = { name, strcspn(name, "@.") };

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		if (plain.length > strlen(ends[i]) &&
		    span_is(span_skip(plain, plain.length - strlen(ends[i])), ends[i]))
			plain.length -= strlen(ends[i]);
	return span_is_any(plain, wrappers);
}
