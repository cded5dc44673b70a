/*
 * A socket's role is in the tables of /proc/PID/net, under its inode. A connection was accepted if
 * some socket listens on its local port or path. The kernel walks its whole hash table to list the
 * TCP sockets, which takes milliseconds, so a table is read only while sockets are left to find,
 * and surveys are rationed.
 */
#include "collect/sockets.h"

#include <math.h>

#include "collect/proc.h"

/* A process may save up a few surveys for a burst of new sockets. */

#define SAVED_SURVEYS 4
/* The listening TCP sockets come first. */
enum { MOST_TABLE_BYTES = 1 << 18 };

struct row {
	uint32_t inode;
	struct span address; /* the local port, or the path if there is one */
	bool is_listening, is_connected;
};

struct rows {
	struct row *at;
	size_t count, room;
};

static struct span column_of(struct span line, int column)
{
	struct span word = span_word(&line);

	while (column--)
		word = span_word(&line);
	return word;
}

static uint32_t inode_in(struct span text)
{
	return span_digits(text) ? (uint32_t)strtoul(text.at, NULL, 10) : 0;
}

/* The states are TCP_LISTEN and TCP_CLOSE. */
static struct row internet_row(struct span line)
{
	struct span port = column_of(line, 1), state = column_of(line, 3);

	span_cut(&port, ':');
	return (struct row){ inode_in(column_of(line, 9)), port, span_is(state, "0A"),
			     !span_is(state, "07") };
}

/* The flag is __SO_ACCEPTCON, and the state SS_CONNECTED. */
static struct row unix_row(struct span line)
{
	return (struct row){ inode_in(column_of(line, 6)), column_of(line, 7),
			     span_is(column_of(line, 3), "00010000"),
			     span_is(column_of(line, 5), "03") };
}

/* The cheap ones come first. */
static const struct table {
	const char *name;
	struct row (*parse)(struct span line);
} tables[] = { { "unix", unix_row },
	       { "udp", internet_row },
	       { "udp6", internet_row },
	       { "tcp", internet_row },
	       { "tcp6", internet_row } };

static const struct row *row_of(const struct rows *rows, ino_t inode)
{
	EACH (row, *rows)
		if (inode && row->inode == inode)
			return row;
	return NULL;
}

/* A client's UNIX socket has no path, but its peer has the server's. */
static enum socket_role role_of(const struct table *table, const struct rows *rows,
				const struct row *row)
{
	if (row->is_listening || !row->is_connected)
		return row->is_listening ? SOCKET_LISTENING : SOCKET_OTHER;
	EACH (listener, *rows)
		if (listener->is_listening && span_equal(listener->address, row->address))
			return SOCKET_ACCEPTED;
	if (table->parse != unix_row)
		return SOCKET_CONNECTED;

	const struct row *peer = row_of(rows, proc_unix_peer(row->inode));

	return peer && peer->address.length ? SOCKET_CONNECTED : SOCKET_OTHER;
}

/* Returns how many of the sockets it has found. */
static size_t find_roles(struct sockets *sockets, pid_t thread, const struct table *table)
{
	char *text =
		proc_head(PROC_PATH("/proc/%d/net/%s", (int)thread, table->name), MOST_TABLE_BYTES);
	struct rows rows = { 0 };
	size_t found = 0;

	for (struct span rest = span_of(text ? text : ""); span_find(rest, "\n");)
		*APPEND(rows) = table->parse(span_cut(&rest, '\n'));
	for (size_t i = 0; i < sockets->count; i++) {
		const struct row *row = row_of(&rows, sockets->at[i].inode);

		if (!row)
			continue;
		sockets->at[i].role = role_of(table, &rows, row);
		sockets->has[sockets->at[i].role] = true;
		found++;
	}
	free(rows.at);
	free(text);
	return found;
}

static struct surveyed_socket *socket_of(struct sockets *sockets, ino_t inode)
{
	for (size_t i = 0; i < sockets->count; i++)
		if (sockets->at[i].inode == inode)
			return &sockets->at[i];
	return NULL;
}

static void add_socket(struct sockets *sockets, ino_t inode)
{
	if (inode && !socket_of(sockets, inode))
		sockets->at[sockets->count++].inode = (uint32_t)inode;
}

/* The wanted socket, unless it is 0, is looked up even if its descriptor is a high one. */
static void survey(struct sockets *sockets, pid_t thread, ino_t wanted)
{
	double now = proc_now(),
	       earned = fmax(sockets->next_survey, now - SAVED_SURVEYS * SURVEY_SECONDS);
	struct numbers descriptors = { 0 };

	if (now < earned)
		return;
	*sockets = (struct sockets){ .next_survey = earned + SURVEY_SECONDS };
	add_socket(sockets, wanted);
	proc_list(PROC_PATH("/proc/%d/fd", (int)thread), MAX_SURVEYED, &descriptors);
	EACH (descriptor, descriptors) {
		char target[32];
		struct span link = proc_link(PROC_PATH("/proc/%d/fd/%d", (int)thread, *descriptor),
					     target, sizeof(target));

		if (span_starts(link, "socket:["))
			add_socket(sockets, inode_in(span_skip(link, strlen("socket:["))));
	}
	free(descriptors.at);
	for (size_t i = 0, found = 0; i < ARRAY_SIZE(tables) && found < sockets->count; i++)
		found += find_roles(sockets, thread, &tables[i]);
}

void sockets_survey(struct sockets *sockets, pid_t thread)
{
	survey(sockets, thread, 0);
}

enum socket_role sockets_role(struct sockets *sockets, pid_t thread, ino_t inode)
{
	const struct surveyed_socket *known = socket_of(sockets, inode);

	if (!known || known->role == SOCKET_UNKNOWN) {
		survey(sockets, thread, inode);
		known = socket_of(sockets, inode);
	}
	return known ? known->role : SOCKET_UNKNOWN;
}
