/*
 * The first clue that any frame matches decides. A name matches with the prefixes and suffixes that
 * kernels and C libraries give it, as in __x64_sys_fsync and anon_pipe_read. wchan names only the
 * innermost function outside the scheduler, so each clue has those names too.
 */
#include "stacks/wait_clues.h"

#include "stacks/runtimes/table.h"

enum clue_number {
	CLUE_MEMORY,
	CLUE_SYNC,
	CLUE_DISK,
	CLUE_LOCK,
	CLUE_FUTEX,
	CLUE_RING,
	CLUE_SEMAPHORE,
	CLUE_IDLE,
	CLUE_PIPE,
	CLUE_SLEEP,
	CLUE_NETWORK,
	CLUE_NOTIFICATION,
	CLUE_POLL,
	CLUE_PASSIVE,
	CLUE_WRITE,
	CLUE_COUNT
};

static const struct clue {
	const char *names;
	struct wait wait;
} clues[CLUE_COUNT] = {
	[CLUE_MEMORY] = { "handle_over_high reclaim_throttle throttle_direct_reclaim "
			  "try_to_free_pages try_to_free_mem_cgroup_pages do_swap_page",
			  { .state = WALL_MEMORY } },
	[CLUE_SYNC] = { "fsync fdatasync sys_sync sys_syncfs msync sync_file_range "
			"balance_dirty_pages wb_wait_for_completion folio_wait_writeback "
			"wait_on_page_writeback jbd2_log_wait_commit xlog_wait_on_iclog "
			"btrfs_sync_log",
			{ .state = WALL_DISK, .is_sync = true } },
	[CLUE_DISK] = { "io_schedule io_getevents io_pgetevents read_events folio_wait_bit "
			"wait_on_page_bit folio_lock lock_page wait_on_buffer lock_buffer bh_read "
			"read_bh submit_bio_wait bio_await blk_mq_get_tag blk_wait_io rq_qos_wait "
			"iomap_dio blockdev_direct_IO blkdev_direct_IO jbd2 do_get_write_access "
			"wait_transaction_locked xfs_buf xlog read_extent_buffer_pages "
			"wait_current_trans rpc_wait_bit_killable ext4_get_inode_loc",
			{ .state = WALL_DISK } },
	[CLUE_LOCK] = { "futex_lock_pi rwsem_down mutex_lock sys_flock fcntl_setlk "
			"locks_lock_inode_wait lock_mm_and_find_vma vma_start_write mmap_read_lock "
			"mmap_write_lock do_mprotect_pkey vm_mmap_pgoff vm_munmap",
			{ .state = WALL_LOCK } },
	/* It comes before the network, as a channel between threads has a recv too. */
	[CLUE_FUTEX] = { "futex",
			 { .state = WALL_OTHER, .is_passive = true, .is_on_futex = true } },
	/* No frame tells what was submitted to an io_uring. */
	[CLUE_RING] = { "io_cqring_wait io_uring_enter",
			{ .state = WALL_DISK, .is_unsure = true } },
	/* A semaphore of System V may guard something, or count work. */
	[CLUE_SEMAPHORE] = { "semop semtimedop", { .state = WALL_LOCK, .is_unsure = true } },
	[CLUE_IDLE] = { "accept accept4 n_tty_read", { .state = WALL_IDLE } },
	[CLUE_PIPE] = { "pipe_read pipe_write pipe_wait fifo_open wait_for_partner n_tty_write "
			"msgrcv msgsnd mq_timedreceive mq_timedsend wq_sleep",
			{ .state = WALL_PIPE } },
	[CLUE_SLEEP] = { "nanosleep usleep timerfd_read do_wait_intr", { .state = WALL_SLEEP } },
	[CLUE_NETWORK] = { "sock_recvmsg sock_sendmsg sock_read_iter sock_write_iter sk_wait_data "
			   "sk_stream_wait skb_wait_for_more_packets sock_alloc_send_pskb "
			   "unix_stream unix_wait_for_peer recv recvfrom recvmsg recvmmsg send "
			   "sendto sendmsg sendmmsg connect",
			   { .state = WALL_NETWORK } },
	[CLUE_NOTIFICATION] = { "inotify_read fanotify_read", { .state = WALL_OTHER } },
	/* A poll has the same frames whatever it polls, and also if that is nothing. */
	[CLUE_POLL] = { "poll ppoll select pselect pselect6 epoll_wait epoll_pwait epoll_pwait2 "
			"wait_woken",
			{ .state = WALL_NETWORK, .is_unsure = true } },
	[CLUE_PASSIVE] = { "do_wait wait4 waitpid waitid sigsuspend sigtimedwait sys_pause "
			   "signalfd eventfd_read kernel_clone vfork io_wq_worker io_sq_thread",
			   { .state = WALL_OTHER, .is_passive = true } },
	/* It gives no state, but tells what a wait for the disk is for. */
	[CLUE_WRITE] = { "write writev pwrite pwrite64 pwritev pwritev2", { .state = WALL_NONE } },
};

static bool has_name(struct span function, struct span name)
{
	for (size_t at = 0; at + name.length <= function.length; at++) {
		size_t end = at + name.length;

		if (function.at[at] == *name.at && (!at || strchr("_:", function.at[at - 1])) &&
		    (end == function.length || strchr("_.@:", function.at[end])) &&
		    !memcmp(function.at + at, name.at, name.length))
			return true;
	}
	return false;
}

/* Bit CLUE_COUNT is always set. */
static uint32_t matches_of(const char *function)
{
	enum function_waits waits = runtimes_function_waits(function);
	struct span whole = span_of(function);
	uint32_t matches = 1U << CLUE_COUNT;

	if (waits != WAITS_UNKNOWN)
		return matches | 1U << (waits == WAITS_FOR_LOCK ? CLUE_LOCK : CLUE_FUTEX);
	for (size_t clue = 0; clue < CLUE_COUNT; clue++) {
		struct span rest = span_of(clues[clue].names);

		for (struct span name; (name = span_word(&rest)).length;)
			matches |= (uint32_t)has_name(whole, name) << clue;
	}
	return matches;
}

static struct wait wait_of_matches(uint32_t matches)
{
	struct wait wait = { .state = WALL_NONE };

	for (size_t clue = 0; clue < CLUE_COUNT && !wait.state; clue++)
		if (matches & 1U << clue)
			wait = clues[clue].wait;
	wait.is_sync |= wait.state == WALL_DISK && matches & 1U << CLUE_WRITE;
	return wait;
}

struct wait wait_clues_of_function(const char *function)
{
	return wait_of_matches(matches_of(function));
}

/* A user's function may have any name, so it is no clue, and nor are its callers. */
struct wait wait_clues_explain(struct wait_clues *waits, struct code *code,
			       const struct stack *stack)
{
	uint32_t matches = 0;

	EACH (location, *stack) {
		uint32_t number = code_function_number(code, *location);
		const struct function *function = &code->functions.at[number];

		if (function_is_of_program(function))
			break;
		EXTEND(waits->matches, (size_t)number + 1);
		if (!waits->matches.at[number])
			waits->matches.at[number] = matches_of(function->name);
		matches |= waits->matches.at[number];
	}

	struct wait wait = wait_of_matches(matches);

	if (locks_in_doubt(&waits->locks, code, &wait))
		locks_settle(code, stack, &wait);
	return wait;
}

void wait_clues_free(struct wait_clues *waits)
{
	free(waits->matches.at);
}
