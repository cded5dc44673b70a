/* A timer's signal finds a thread where its interrupt did, so this needs no perf events. */
#include "collect/landing.h"

#ifdef __x86_64__

#include <signal.h>
#include <stdint.h>
#include <time.h>
#include <ucontext.h>

enum { SAMPLES = 32, PERIOD_NS = 100000, LINKS = 61, STEPS = 4096, MOST_CHASES = 4000 };

static volatile sig_atomic_t taken;
static volatile uintptr_t places[SAMPLES];

static void take(int number, siginfo_t *unused, void *context)
{
	(void)number, (void)unused;
	if (taken < SAMPLES)
		places[taken++] = (uintptr_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

/* Returns the address of the instruction behind the load. */
__attribute__((noinline)) static uintptr_t chase(const void *link)
{
	uintptr_t behind;
	unsigned left = STEPS;

	__asm__ volatile("lea 2f(%%rip), %0\n"
			 "1: mov (%1), %1\n"
			 "2: nop; nop; dec %2; jnz 1b"
			 : "=&r"(behind), "+r"(link), "+r"(left)
			 :
			 : "cc", "memory");
	return behind;
}

static int count_hits(timer_t timer)
{
	const void *links[LINKS];
	uintptr_t behind = 0;
	int hits = 0;

	for (int i = 0; i < LINKS; i++)
		links[i] = (const void *)&links[(i * 7 + 1) % LINKS];
	taken = 0;
	timer_settime(timer, 0, &(struct itimerspec){ { 0, PERIOD_NS }, { 0, PERIOD_NS } }, NULL);
	for (int i = 0; i < MOST_CHASES && taken < SAMPLES; i++)
		behind = chase((const void *)links);
	for (int i = 0; i < taken; i++)
		hits += places[i] == behind;
	return hits;
}

/* The signal is one that is ignored by default, should a last one come late. */
bool samples_land_behind_stalls(void)
{
	struct sigaction before;
	sigset_t one, mask;
	timer_t timer;

	if (timer_create(CLOCK_MONOTONIC,
			 &(struct sigevent){ .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG },
			 &timer))
		return false;
	sigemptyset(&one);
	sigaddset(&one, SIGURG);
	sigaction(SIGURG,
		  &(struct sigaction){ .sa_sigaction = take, .sa_flags = SA_SIGINFO | SA_RESTART },
		  &before);
	sigprocmask(SIG_UNBLOCK, &one, &mask);

	int hits = count_hits(timer);

	timer_delete(timer);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	sigaction(SIGURG, &before, NULL);
	return hits > SAMPLES / 2;
}

#else

bool samples_land_behind_stalls(void)
{
	return false;
}

#endif
