#include "collect/brief_waits.h"

#include "collect/proc.h"

/* More than preemption gives, or the start of a process. */
#define MANY_TURNS_A_SECOND 2000
#define MANY_TURNS 6
#define RETRY_SECONDS 0.02
#define STALE_SECONDS 0.5

enum { TRIES = 3 };

static bool has_many_turns(const struct task *task, double seconds)
{
	return !task->is_gone && task->new_turns >= MANY_TURNS &&
	       (task->is_new || task->new_turns > MANY_TURNS_A_SECOND * seconds);
}

/* We have the CPU back as soon as it waits. */
static struct wait catch_waiting(struct task *task)
{
	struct wait wait = { .state = WALL_NONE };

	for (int i = 0; i < TRIES && !wait.state; i++) {
		proc_yield();
		wait = wait_of(&(struct waiter){ task->process, task->thread, false, true,
						 &task->known })
			       .wait;
	}
	return wait.is_unsure || wait.state == WALL_OTHER ? (struct wait){ .state = WALL_NONE }
							  : wait;
}

/* A turn is taken to end in the kind of wait that was found last, or is found first. */
static void count_turns(struct brief_waits *brief, struct task *task, struct wait found)
{
	/* The wait before may have been settled by its stack since it was found. */
	if (found.state || task->wait_before.state)
		task->latest_wait = found.state ? found : task->wait_before;
	task->open_turns += task->new_turns;
	if (task->latest_wait.state == WALL_DISK)
		brief->for_disk += task->open_turns;
	if (task->latest_wait.state)
		task->open_turns = 0;
}

static bool is_fresh(const struct brief_waits *brief, double now)
{
	return brief->latest.state && now < brief->found_at + STALE_SECONDS;
}

/* The waits of an event loop and its workers for each other do not say what holds them up. */
static void note_kind(struct brief_waits *brief, struct wait wait, double now)
{
	if (!wait.state || (wait.is_passive && !brief->latest.is_passive && is_fresh(brief, now)))
		return;
	brief->latest = wait;
	brief->found_at = now;
	brief->tried_at = wait.is_passive ? brief->tried_at : now;
}

void brief_waits_note(struct brief_waits *brief, struct tasks *tasks, double seconds)
{
	double now = tasks->polled_at;

	EACH (task, tasks->list) {
		struct wait wait = task->wait;

		if (has_many_turns(task, seconds)) {
			if (!wait.state && now > brief->tried_at + RETRY_SECONDS) {
				brief->tried_at = now;
				wait = catch_waiting(task);
			}
			note_kind(brief, wait, now);
			brief->run_ns += (double)task->run_ns;
			brief->queued_ns += (double)task->queued_ns;
		}
		count_turns(brief, task, wait);
	}
}

struct wait brief_waits_kind(const struct brief_waits *brief, double now)
{
	return is_fresh(brief, now) ? brief->latest : (struct wait){ .state = WALL_OTHER };
}
