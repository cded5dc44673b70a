/*
 * A thread is seized, interrupted, read and detached. So it is ours for some microseconds only, and
 * else its signals, its job control and its own debuggers work as ever. Nothing here waits, as a
 * thread that queues for a CPU stops only once it gets one. One whose system call was cut short
 * stays ours until it has made the rest of that call.
 *
 * A stop is asked of ptrace and not of wait(), whose reports other parts of ours may have taken.
 */
#include "collect/stops.h"

#ifdef __x86_64__

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect/cut_calls.h"

/* So long it waits at the end for a thread that cannot be interrupted. The kernel lets that go when
 * we exit. */
#define CLOSING_SECONDS 1.0

enum { RESUME_FLAG = 1 << 16, AT_SYSCALL = SIGTRAP | 0x80, CLOSING_STEP_MICROSECONDS = 200 };
enum { INTERRUPTED = SIGTRAP | PTRACE_EVENT_STOP << 8 };
enum hold_state { HOLD_NONE, HOLD_ASKED, HOLD_BEFORE_REST, HOLD_IN_REST };

struct hold {
	pid_t process, thread;
	enum hold_state state;
	struct user_regs_struct call; /* at the stop; the result grows with the rest of the call */
};

struct stops {
	pid_t command;
	bool is_closing, defers_suspend;
	struct hold holds[MOST_STOPS];
	struct stop taken[MOST_STOPS]; /* this and the next are numbered like the holds */
	char stacks[MOST_STOPS][PROC_MOST_MEMORY];
};

/* For the signal handler. */
static struct stops *seizing;

#define EACH_HOLD(hold, stops) \
	for (__auto_type hold = (stops)->holds; hold < (stops)->holds + MOST_STOPS; hold++)

struct stops *stops_open(pid_t command)
{
	struct stops *stops = xcalloc(1, sizeof(*stops));

	stops->command = command;
	return stops;
}

/* The C libraries differ in the types that ptrace() takes. */
static long request(long kind, pid_t thread, unsigned long data)
{
	return syscall(SYS_ptrace, kind, (long)thread, 0L, data);
}

/* Returns whether it was blocked before. */
static bool block(int number, int how)
{
	sigset_t one, before;

	sigemptyset(&one);
	sigaddset(&one, number);
	sigprocmask(how, &one, &before);
	return sigismember(&before, number);
}

static struct hold *find_hold(const struct stops *stops, pid_t thread)
{
	EACH_HOLD (hold, stops)
		if (hold->state && hold->thread == thread)
			return (struct hold *)hold;
	return NULL;
}

bool stops_hold(const struct stops *stops, pid_t thread)
{
	return find_hold(stops, thread);
}

/*
 * A tracer must wait for a thread that has ended, or its parent cannot. A thread that has called
 * exec has the ID of its process now.
 */
static void drop_if_ended(struct stops *stops, struct hold *hold)
{
	siginfo_t change = { 0 };
	int options = WEXITED | WNOHANG | __WALL | (hold->thread == stops->command ? WNOWAIT : 0);

	if (!waitid(P_PID, (id_t)hold->thread, &change, options))
		hold->state =
			change.si_pid && change.si_code != CLD_TRAPPED ? HOLD_NONE : hold->state;
	else if (!find_hold(stops, hold->process) && !request(PTRACE_INTERRUPT, hold->process, 0))
		hold->thread = hold->process;
	else
		hold->state = HOLD_NONE;
}

static void reap_while_seizing(int number)
{
	int failure = errno;

	(void)number;
	EACH_HOLD (hold, seizing)
		if (hold->state)
			drop_if_ended(seizing, hold);
	errno = failure;
}

/* A seizure waits for an exec to end, and an exec for us to reap the other threads that we hold. */
static long seize_beside_others(struct stops *stops, pid_t thread)
{
	struct sigaction before;

	seizing = stops;
	sigaction(SIGCHLD,
		  &(struct sigaction){ .sa_handler = reap_while_seizing, .sa_flags = SA_RESTART },
		  &before);
	block(SIGCHLD, SIG_UNBLOCK);

	long status = request(PTRACE_SEIZE, thread, 0);
	int failure = errno;

	block(SIGCHLD, SIG_BLOCK);
	sigaction(SIGCHLD, &before, NULL);
	/* The handler may have had one that the caller waits for. */
	raise(SIGCHLD);
	errno = failure;
	return status;
}

/* Were we suspended with a thread in hand, that one would be too. */
static void defer_suspend(struct stops *stops)
{
	bool holds_any = false;

	EACH_HOLD (hold, stops)
		holds_any |= hold->state;
	if (holds_any && !stops->defers_suspend) {
		stops->defers_suspend = !block(SIGTSTP, SIG_BLOCK);
	} else if (!holds_any && stops->defers_suspend) {
		stops->defers_suspend = false;
		block(SIGTSTP, SIG_UNBLOCK);
	}
}

static bool is_suspend_due(const struct stops *stops)
{
	sigset_t pending;

	return stops->defers_suspend && !sigpending(&pending) && sigismember(&pending, SIGTSTP);
}

int stops_ask(struct stops *stops, pid_t process, pid_t thread)
{
	struct hold *own = NULL, *earlier = find_hold(stops, thread);
	bool has_others = false;

	EACH_HOLD (hold, stops) {
		own = hold->state ? own : hold;
		has_others |= hold->state && hold->process == process && hold != earlier;
	}
	if (!own || is_suspend_due(stops))
		return EAGAIN;
	if (has_others ? seize_beside_others(stops, thread) : request(PTRACE_SEIZE, thread, 0))
		return earlier ? EAGAIN : errno;
	/* That was of a first thread whose ID another has taken over, in an exec. */
	if (earlier)
		earlier->state = HOLD_NONE;
	*own = (struct hold){ process, thread, .state = HOLD_ASKED };
	defer_suspend(stops);
	request(PTRACE_INTERRUPT, thread, 0);
	return 0;
}

/* The processor sets its resume flag at a fault, and not at an interrupt. */
static enum stop_place place_of(const struct user_regs_struct *at)
{
	if ((long long)at->orig_rax >= 0)
		return cut_call_was_waiting(at) ? STOP_IN_WAIT : STOP_IN_CALL;
	return at->eflags & RESUME_FLAG ? STOP_AT_REPEAT : STOP_IN_USER_MODE;
}

static void take(struct stops *stops, const struct hold *hold)
{
	const struct user_regs_struct *at = &hold->call;
	char *stack = stops->stacks[hold - stops->holds];

	stops->taken[hold - stops->holds] = (struct stop){
		hold->thread,
		place_of(at),
		{ .registers = { at->rax, at->rbx, at->rcx, at->rdx, at->rsi, at->rdi, at->rbp,
				 at->rsp, at->rip, [16] = at->r8, at->r9, at->r10, at->r11, at->r12,
				 at->r13, at->r14, at->r15 },
		  .known = x86_64_architecture.wanted,
		  .stack = { stack, proc_memory(hold->thread, at->rsp, stack, PROC_MOST_MEMORY) } }
	};
}

/* Should we be killed during the rest of a write, the program would write those bytes again. */
static bool begin_rest(struct hold *hold)
{
	struct user_regs_struct rest;

	if (!cut_call_rest(hold->thread, &hold->call, &rest))
		return false;
	request(PTRACE_SETOPTIONS, hold->thread,
		PTRACE_O_TRACESYSGOOD | (cut_call_moves_data(&hold->call) ? PTRACE_O_EXITKILL : 0));
	request(PTRACE_SETREGS, hold->thread, (uintptr_t)&rest);
	request(PTRACE_SYSCALL, hold->thread, 0);
	hold->state = HOLD_BEFORE_REST;
	return true;
}

/* Returns whether it moved any bytes. */
static bool add_rest(struct hold *hold)
{
	struct user_regs_struct rest = { 0 };

	request(PTRACE_GETREGS, hold->thread, (uintptr_t)&rest);
	hold->call.rax += (long long)rest.rax > 0 ? rest.rax : 0;
	return (long long)rest.rax > 0;
}

/* A stop that is none of ours is for a signal, which the thread gets as it is let go. */
static void serve(struct stops *stops, struct hold *hold, const siginfo_t *why,
		  const struct stop_taker *taker)
{
	bool is_in_rest = hold->state != HOLD_ASKED,
	     is_at_call = is_in_rest && why->si_code == AT_SYSCALL,
	     is_for_signal = !is_at_call && why->si_code >> 8 != PTRACE_EVENT_STOP,
	     may_go_on = why->si_code == INTERRUPTED;

	stops->taken[hold - stops->holds] = (struct stop){ hold->thread, .place = STOP_IN_WAIT };
	if (!is_in_rest && !request(PTRACE_GETREGS, hold->thread, (uintptr_t)&hold->call))
		take(stops, hold);
	if (taker)
		taker->take(taker->context, &stops->taken[hold - stops->holds]);
	if (is_at_call && hold->state == HOLD_BEFORE_REST && !stops->is_closing) {
		request(PTRACE_SYSCALL, hold->thread, 0);
		hold->state = HOLD_IN_REST;
		return;
	}
	if (is_at_call && hold->state == HOLD_BEFORE_REST)
		hold->call.orig_rax = (unsigned long long)-1;
	else if (is_at_call)
		may_go_on = add_rest(hold);
	if (may_go_on && !stops->is_closing && begin_rest(hold))
		return;
	if (cut_call_restart(&hold->call) || is_in_rest)
		request(PTRACE_SETREGS, hold->thread, (uintptr_t)&hold->call);
	/* That fails if it has been killed meanwhile, and is then still to be reaped. */
	if (!request(PTRACE_DETACH, hold->thread, is_for_signal ? (unsigned)why->si_signo : 0))
		hold->state = HOLD_NONE;
}

void stops_take(struct stops *stops, const struct stop_taker *taker)
{

	EACH_HOLD (hold, stops) {
		siginfo_t why;

		if (!hold->state)
			continue;
		if (request(PTRACE_GETSIGINFO, hold->thread, (uintptr_t)&why))
			drop_if_ended(stops, hold);
		else
			serve(stops, hold, &why, taker);
	}
	defer_suspend(stops);
}

void stops_close(struct stops *stops)
{
	if (!stops)
		return;

	double deadline = proc_now() + CLOSING_SECONDS;

	stops->is_closing = true;
	EACH_HOLD (hold, stops)
		if (hold->state > HOLD_ASKED)
			request(PTRACE_INTERRUPT, hold->thread, 0);
	EACH_HOLD (hold, stops) {
		for (stops_take(stops, NULL);
		     hold->state > HOLD_ASKED || (hold->state && proc_now() < deadline);
		     stops_take(stops, NULL))
			usleep(CLOSING_STEP_MICROSECONDS);
		hold->state = HOLD_NONE;
	}
	defer_suspend(stops);
	free(stops);
}

#else

struct stops *stops_open(pid_t command)
{
	(void)command;
	return NULL;
}

int stops_ask(struct stops *stops, pid_t process, pid_t thread)
{
	(void)stops, (void)process, (void)thread;
	return 0;
}

bool stops_hold(const struct stops *stops, pid_t thread)
{
	(void)stops, (void)thread;
	return false;
}

void stops_take(struct stops *stops, const struct stop_taker *taker)
{
	(void)stops, (void)taker;
}

void stops_close(struct stops *stops)
{
	(void)stops;
}

#endif
