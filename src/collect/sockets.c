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
/* One that needs no table costs far less. This much time is earned for each of its sockets. */
#define QUICK_SURVEY_SECONDS 0.004
/* The listening TCP sockets come first. */
enum { MOST_TABLE_BYTES = 1 << 18 };

struct row {
	uint32_t inode;
	struct span address; /* the local port, or the path if there is one */
	struct span own, other; /* the addresses of an internet socket, in hex */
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
	return (struct row){ inode_in(column_of(line, 9)), port,
			     column_of(line, 1),	   column_of(line, 2),
			     span_is(state, "0A"),	   !span_is(state, "07") };
}

/* The flag is __SO_ACCEPTCON, and the state SS_CONNECTED. */
static struct row unix_row(struct span line)
{
	return (struct row){ inode_in(column_of(line, 6)), column_of(line, 7),
			     .is_listening = span_is(column_of(line, 3), "00010000"),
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

/* The rows point into the text, which the caller frees too. */
static char *read_table(pid_t thread, const struct table *table, struct rows *rows)
{
	char *text =
		proc_head(PROC_PATH("/proc/%d/net/%s", (int)thread, table->name), MOST_TABLE_BYTES);

	for (struct span rest = span_of(text ? text : ""); span_find(rest, "\n");)
		*APPEND(*rows) = table->parse(span_cut(&rest, '\n'));
	return text;
}

static void set_role(struct sockets *sockets, struct surveyed_socket *socket,
		     struct connection found)
{
	bool may_ask = found.role == SOCKET_CONNECTED && found.turn != TURN_OURS;

	socket->role = found.role;
	sockets->has[found.role] |= found.role && (may_ask || found.role != SOCKET_CONNECTED);
	if (!may_ask || sockets->is_asking)
		return;
	sockets->asking = socket->descriptor + 1;
	sockets->is_asking = found.turn == TURN_THEIRS;
}

/* Returns how many of the unknown sockets it has found. */
static size_t find_roles(struct sockets *sockets, pid_t thread, const struct table *table)
{
	struct rows rows = { 0 };
	char *text = read_table(thread, table, &rows);
	size_t found = 0;

	for (struct surveyed_socket *socket = sockets->at; socket < sockets->at + sockets->count;
	     socket++) {
		const struct row *row = socket->role ? NULL : row_of(&rows, socket->inode);

		if (!row)
			continue;
		set_role(sockets, socket,
			 (struct connection){ .role = role_of(table, &rows, row) });
		found++;
	}
	free(rows.at);
	free(text);
	return found;
}

/* Each word of the address is printed as the machine reads it. */
static struct endpoint endpoint_in(struct span text)
{
	struct span address = span_cut(&text, ':');
	struct endpoint end = { address.length > 8, .port = (uint16_t)strtoul(text.at, NULL, 16) };

	for (size_t i = 0; i < MIN(address.length / 8, ARRAY_SIZE(end.words)); i++) {
		char word[9] = "";

		memcpy(word, address.at + 8 * i, 8);
		end.words[i] = (uint32_t)strtoul(word, NULL, 16);
	}
	return end;
}

static struct connection far_end_in(const struct table *table, const struct rows *rows,
				    const struct row *row)
{
	struct connection connection = { .role = role_of(table, rows, row) };
	bool is_server = connection.role == SOCKET_ACCEPTED;

	if (table->parse == unix_row) {
		const struct row *server =
			is_server ? row : row_of(rows, proc_unix_peer(row->inode));

		connection.peer = proc_unix_peer(row->inode);
		if (server)
			snprintf(connection.address, sizeof(connection.address), "%.*s",
				 (int)server->address.length, server->address.at);
		return connection;
	}
	if (row->is_connected)
		endpoint_print(endpoint_in(is_server ? row->own : row->other), &connection);
	EACH (other, *rows)
		if (span_equal(other->own, row->other) && span_equal(other->other, row->own))
			connection.peer = other->inode;
	return connection;
}

struct connection sockets_far_end(pid_t thread, ino_t inode)
{
	struct connection connection = { .role = SOCKET_UNKNOWN };

	for (size_t i = 0; i < ARRAY_SIZE(tables) && !connection.role; i++) {
		struct rows rows = { 0 };
		char *text = read_table(thread, &tables[i], &rows);
		const struct row *row = row_of(&rows, inode);

		connection = row ? far_end_in(&tables[i], &rows, row) : connection;
		free(rows.at);
		free(text);
	}
	return connection;
}

static struct surveyed_socket *socket_of(struct sockets *sockets, ino_t inode)
{
	for (size_t i = 0; i < sockets->count; i++)
		if (sockets->at[i].inode == inode)
			return &sockets->at[i];
	return NULL;
}

/* Returns whether it is new, and needs the tables. */
static bool add_socket(struct sockets *sockets, pid_t process, struct surveyed_socket socket)
{
	if (!socket.inode || socket_of(sockets, socket.inode))
		return false;
	sockets->at[sockets->count++] = socket;
	set_role(sockets, &LAST(*sockets), proc_connection(process, socket.descriptor));
	return !LAST(*sockets).role;
}

/* The wanted socket, unless it is zeroed, is looked up even if its descriptor is a high one. */
static void survey(struct sockets *sockets, pid_t process, pid_t thread,
		   struct surveyed_socket wanted)
{
	double now = proc_now(),
	       earned = fmax(sockets->next_survey, now - SAVED_SURVEYS * SURVEY_SECONDS);
	struct numbers descriptors = { 0 };

	if (now < earned)
		return;
	*sockets = (struct sockets){ .next_survey = earned + SURVEY_SECONDS };

	size_t unknown = add_socket(sockets, process, wanted);

	proc_list(PROC_PATH("/proc/%d/fd", (int)thread), MAX_SURVEYED, &descriptors);
	EACH (descriptor, descriptors) {
		char target[32];
		struct span link = proc_link(PROC_PATH("/proc/%d/fd/%d", (int)thread, *descriptor),
					     target, sizeof(target));

		if (span_starts(link, "socket:["))
			unknown += add_socket(sockets, process,
					      (struct surveyed_socket){
						      inode_in(span_skip(link, strlen("socket:["))),
						      .descriptor = *descriptor });
	}
	if (!unknown && sockets->count)
		sockets->next_survey = now + QUICK_SURVEY_SECONDS * (double)descriptors.count;
	free(descriptors.at);
	for (size_t i = 0; i < ARRAY_SIZE(tables) && unknown; i++)
		unknown -= find_roles(sockets, thread, &tables[i]);
}

void sockets_survey(struct sockets *sockets, pid_t process, pid_t thread)
{
	survey(sockets, process, thread, (struct surveyed_socket){ 0 });
}

struct connection sockets_look_up(struct sockets *sockets, pid_t process, pid_t thread,
				  int descriptor, ino_t inode)
{
	const struct surveyed_socket *known = socket_of(sockets, inode);

	if (known && known->role && known->role != SOCKET_CONNECTED)
		return (struct connection){ .role = known->role };

	struct connection connection = proc_connection(process, descriptor);

	if (connection.role && !known && sockets->count < MAX_SURVEYED)
		sockets->at[sockets->count++] =
			(struct surveyed_socket){ (uint32_t)inode, connection.role, descriptor };
	if (connection.role)
		return connection;
	if (!known || !known->role) {
		survey(sockets, process, thread,
		       (struct surveyed_socket){ (uint32_t)inode, .descriptor = descriptor });
		known = socket_of(sockets, inode);
	}
	return (struct connection){ .role = known ? known->role : SOCKET_UNKNOWN };
}
