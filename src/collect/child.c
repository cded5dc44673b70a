#include "collect/child.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect/node_flags.h"

static void become_command(const struct launch *launch, int channel)
{
	char go;

	if (read(channel, &go, 1) == 1) {
		if (launch->output_to_stderr)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		if (launch->error_file) {
			int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

			dup2(nothing, STDIN_FILENO);
			dup2(nothing, STDOUT_FILENO);
			dup2(fileno(launch->error_file), STDERR_FILENO);
		}
		if (launch->with_runtime_flags)
			node_flags_add();
		execvp(launch->command[0], launch->command);
		send(channel, &errno, sizeof(errno), 0);
	}
	_exit(EXIT_FAILURE);
}

int child_fork(struct child *child, const struct launch *launch, const struct relay *relay,
	       struct error *error)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return FAIL(error, "cannot start %s: %s", launch->command[0], strerror(errno));

	pid_t pid = fork();

	if (!pid) {
		close(ends[0]);
		relay_leave(relay);
		become_command(launch, ends[1]);
	}

	int status =
		pid < 0 ? FAIL(error, "cannot start %s: %s", launch->command[0], strerror(errno))
			: 0;

	*child = (struct child){ .pid = MAX(pid, 0), .channel = ends[0] };
	close(ends[1]);
	return status;
}

int child_release(struct child *child)
{
	int code;

	if (send(child->channel, "", 1, MSG_NOSIGNAL) != 1 ||
	    read(child->channel, &code, sizeof(code)) != sizeof(code))
		code = 0;
	child_cancel(child);
	return code;
}

void child_cancel(struct child *child)
{
	if (!child->channel)
		return;
	/* The witness has a copy. */
	shutdown(child->channel, SHUT_RDWR);
	close(child->channel);
	child->channel = 0;
}

/* A tracer is told of stops too, whatever it asks for. */
bool child_has_ended(const struct child *child)
{
	siginfo_t change = { 0 };

	return !waitid(P_PID, (id_t)child->pid, &change, WEXITED | WNOHANG | WNOWAIT) &&
	       change.si_pid && change.si_code != CLD_TRAPPED;
}

bool child_reap(struct child *child, struct ending *ending)
{
	int status;

	if (wait4(child->pid, &status, WNOHANG, &child->used) != child->pid)
		return false;
	ending->is_of_command = true;
	ending->status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
	ending->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	child->pid = 0;
	return true;
}
