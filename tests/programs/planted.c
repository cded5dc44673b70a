/*
 * Usage: planted CASE [fixed|slow [ROUNDS]]. Each case has one cause, which arises in a function
 * named after it. The fixed variant does the same work without that cause. The decoys look as if
 * they had one.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NAMED __attribute__((noinline))

enum { IDLE_THREADS = 4000, FORKS = 3000 };
enum { THREADS = 4, CROWD = 100, PAGE = 4096, REGION = 256 * PAGE, STEP = 100000 };

static bool fixed;
static int rounds = 400;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

static void need(bool success)
{
	if (!success)
		exit(EXIT_FAILURE);
}

static inline __attribute__((always_inline)) void spin(long times)
{
	volatile unsigned state = 1;

	for (long i = 0; i < times; i++)
		state = state * 1664525 + 1013904223;
}

/* A step takes about a fifth of a millisecond. */
static NAMED void compute(int steps)
{
	spin((long)steps * STEP);
}

static void on_threads(int count, void *(*work)(void *))
{
	pthread_t threads[CROWD];

	for (int i = 0; i < count; i++)
		need(!pthread_create(&threads[i], NULL, work, NULL));
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static NAMED void user(void)
{
	compute(fixed ? 3 * rounds : 6 * rounds);
}

static NAMED void calls(void)
{
	static char bytes[1 << 16];
	int zeros = open("/dev/zero", O_RDONLY);

	for (int round = 0; round < rounds; round++) {
		compute(1);
		for (int i = 0; i < (fixed ? 1 : 400); i++)
			need(read(zeros, bytes, sizeof(bytes)) > 0);
	}
}

/* Runs in the C library, and makes no system call. */
static NAMED void clear(char *bytes, size_t size)
{
	void *(*volatile set)(void *, int, size_t) = memset;

	for (int i = 0; i < 8; i++)
		need(set(bytes, i, size) == bytes);
}

static NAMED void read_beside_clearing(size_t piece)
{
	static char bytes[REGION];
	int zeros = open("/dev/zero", O_RDONLY);

	for (int round = 0; round < rounds; round++) {
		clear(bytes, sizeof(bytes) / 2);
		for (size_t done = 0; !fixed && done < 32 * sizeof(bytes); done += piece)
			need(read(zeros, bytes, piece) > 0);
	}
}

static void small_reads(void)
{
	read_beside_clearing(2 * (size_t)PAGE);
}

static void large_reads(void)
{
	read_beside_clearing(REGION);
}

static int steps_between_faults = 2;

static NAMED void faults(void)
{
	char *region = NULL;

	for (int round = 0; round < rounds; round++) {
		compute(steps_between_faults);
		if (region && !fixed)
			munmap(region, REGION);
		if (!region || !fixed)
			region = mmap(NULL, REGION, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		need(region != MAP_FAILED);
		for (int at = 0; at < REGION; at += PAGE)
			region[at] = 1;
	}
}

/* Large also where a fault is cheap. */
static void dense_faults(void)
{
	steps_between_faults = 1;
	faults();
}

static NAMED void disk(void)
{
	int file = open("journal", O_WRONLY | O_CREAT | O_TRUNC, 0600);

	for (int round = 0; round < 4 * rounds; round++) {
		compute(round % 4 == 0);
		need(write(file, "row\n", 4) == 4 && (fixed || !fsync(file)));
	}
	unlink("journal");
}

static void only_syncs(void)
{
	int file = open("journal", O_WRONLY | O_CREAT | O_TRUNC, 0600);

	for (int round = 0; round < 4 * rounds; round++)
		need(write(file, "row\n", 4) == 4 && !fsync(file));
	unlink("journal");
}

static NAMED void append_row(int file)
{
	need(write(file, "row\n", 4) == 4 && !fsync(file));
}

static NAMED void commit_row(int file)
{
	append_row(file);
	need(!fdatasync(file));
}

/* Each wait is at another depth of the stack than the one before. */
static void nested_syncs(void)
{
	int file = open("journal", O_WRONLY | O_CREAT | O_TRUNC, 0600);

	for (time_t end = time(NULL) + 3; time(NULL) < end;) {
		append_row(file);
		commit_row(file);
	}
	unlink("journal");
}

static NAMED void short_turn(void)
{
	spin(STEP / 10);
	usleep(5);
}

static NAMED void first_quarter(void)
{
	for (int i = 0; i < 35 * rounds; i++)
		short_turn();
}

/* Thousands of context switches a second, in two phases. */
static void short_turns(void)
{
	prctl(PR_SET_TIMERSLACK, 1);
	first_quarter();
	for (int i = 0; i < 105 * rounds; i++)
		short_turn();
}

/* Nothing but context switches: the worst case for any event that follows a task. */
static void ping_pong(void)
{
	int ends[2];
	char ball = 0;

	need(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));

	int own = ends[!fork()];

	for (int i = 0; i < 50 * rounds; i++)
		need((own == ends[1] || write(own, &ball, 1) == 1) && read(own, &ball, 1) == 1 &&
		     (own == ends[0] || write(own, &ball, 1) == 1));
	wait(NULL);
}

static NAMED void nap(void)
{
	for (int round = 0; round < rounds / 10; round++) {
		compute(10);
		if (!fixed)
			usleep(10000);
	}
}

/* The threads share the rounds, so all of them wait to the end, however unfair the mutex is. */
static NAMED void *take_turns(void *unused)
{
	static _Atomic int begun;

	while (begun++ < THREADS * (rounds / 10)) {
		if (!fixed)
			pthread_mutex_lock(&mutex);
		compute(15);
		if (!fixed)
			pthread_mutex_unlock(&mutex);
		sched_yield();
	}
	return unused;
}

static void lock(void)
{
	on_threads(THREADS, take_turns);
}

static void *work_a_share(void *unused)
{
	compute(rounds);
	return unused;
}

/* Fixed, it has a second CPU. */
static void crowded(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET((size_t)sched_getcpu(), &one);
	need(fixed || !sched_setaffinity(0, sizeof(one), &one));
	on_threads(2, work_a_share);
	on_threads(2, work_a_share);
	on_threads(2, work_a_share);
}

/* Its input is a pipe or a socket, whose other end is not its own. */
static NAMED void ask(void)
{
	char answer;

	for (int round = 0; round < rounds / 10; round++) {
		compute(10);
		need(fixed ||
		     (write(STDOUT_FILENO, "?", 1) == 1 && read(STDIN_FILENO, &answer, 1) == 1));
	}
}

/* A sleep, though its call is read(). */
static NAMED void await_event(void)
{
	int timer = timerfd_create(CLOCK_MONOTONIC, 0);
	uint64_t ticks;

	for (int round = 0; round < rounds / 10; round++) {
		compute(10);
		need(!timerfd_settime(timer, 0,
				      &(struct itimerspec){ .it_value.tv_nsec = 10000000 }, NULL));
		need(fixed || read(timer, &ticks, sizeof(ticks)) > 0);
	}
}

static void *await_work(void *unused)
{
	pthread_mutex_lock(&mutex);
	while (rounds)
		pthread_cond_wait(&never, &mutex);
	return unused;
}

static void *tick(void *unused)
{
	while (rounds)
		usleep(20000);
	return unused;
}

static void start(int count, void *(*work)(void *))
{
	for (pthread_t thread; count--;)
		need(!pthread_create(&thread, NULL, work, NULL));
}

static void *work_alone(void *unused)
{
	user();
	return unused;
}

static void idle_pool(void)
{
	start(THREADS, await_work);
	start(1, tick);
	on_threads(1, work_alone);
}

static void *look_for_work(void *unused)
{
	struct timespec deadline;

	pthread_mutex_lock(&mutex);
	while (!clock_gettime(CLOCK_REALTIME, &deadline)) {
		deadline.tv_nsec += 2000000;
		deadline.tv_sec += deadline.tv_nsec / 1000000000;
		deadline.tv_nsec %= 1000000000;
		pthread_cond_timedwait(&never, &mutex, &deadline);
	}
	return unused;
}

static void polling_pool(void)
{
	start(2, look_for_work);
	user();
}

static void waiting_parent(void)
{
	if (fork())
		wait(NULL);
	else
		user();
}

static void parent_of_sleeper(void)
{
	start(THREADS, await_work);
	if (fork())
		wait(NULL);
	else
		nap();
}

static void leave(int signal)
{
	(void)signal;
	_exit(EXIT_SUCCESS);
}

static void idle_server(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	need(!bind(listener, (struct sockaddr *)&address, sizeof(address)) && !listen(listener, 1));
	signal(SIGALRM, leave);
	ualarm(500000, 0);
	accept(listener, NULL, NULL);
}

static void *work_a_little(void *unused)
{
	compute(rounds / 8);
	return unused;
}

static void hundred_threads(void)
{
	on_threads(CROWD, work_a_little);
}

static void idle_threads(void)
{
	start(IDLE_THREADS, await_work);
	user();
}

static void forks(void)
{
	for (int i = 0; i < FORKS; i++) {
		if (!fork())
			_exit(EXIT_SUCCESS);
		wait(NULL);
	}
	user();
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = { { "user", user },
		      { "calls", calls },
		      { "small-reads", small_reads },
		      { "large-reads", large_reads },
		      { "faults", faults },
		      { "dense-faults", dense_faults },
		      { "disk", disk },
		      { "only-syncs", only_syncs },
		      { "nested-syncs", nested_syncs },
		      { "short-turns", short_turns },
		      { "ping-pong", ping_pong },
		      { "sleep", nap },
		      { "lock", lock },
		      { "crowded", crowded },
		      { "ask", ask },
		      { "event", await_event },
		      { "idle-pool", idle_pool },
		      { "polling-pool", polling_pool },
		      { "waiting-parent", waiting_parent },
		      { "parent-of-sleeper", parent_of_sleeper },
		      { "idle-server", idle_server },
		      { "hundred-threads", hundred_threads },
		      { "idle-threads", idle_threads },
		      { "forks", forks } };

	fixed = argc > 2 && !strcmp(argv[2], "fixed");
	rounds = argc > 3 ? (int)strtol(argv[3], NULL, 10) : rounds;
	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return EXIT_SUCCESS;
		}
	}
	return EXIT_FAILURE;
}
