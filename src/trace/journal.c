#include "trace/journal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

enum { MS = 1000000, MOST_UNWRITTEN_ROWS = 8192 };

const char *journal_column_word(uint32_t column)
{
	if (column >= WALL_COUNT)
		return column == POLLED_CLOCK ? "cpu-clock" : "page-faults";
	return wall_name((enum wall_column)column) + strlen("wall.");
}

const char *journal_watched_word(enum watched watched)
{
	static const char *const words[] = { "", "command", "processes", "machine" };

	return words[watched];
}

const char *journal_owner_word(enum owner owner)
{
	static const char *const words[OWNER_COUNT] = {
		[OWNER_UNKNOWN] = "unknown", [OWNER_KERNEL] = "kernel",
		[OWNER_RUNTIME] = "runtime", [OWNER_STANDARD] = "standard",
		[OWNER_SCRIPT] = "script",   [OWNER_NAMELESS] = "nameless",
		[OWNER_USER] = "user"
	};

	return words[owner];
}

const char *journal_state_word(enum module_state state)
{
	static const char *const words[] = { [MODULE_UNREAD] = "",
					     [MODULE_READ] = "",
					     [MODULE_MISSING] = "missing",
					     [MODULE_BARRED] = "barred",
					     [MODULE_OTHER_BUILD] = "changed" };

	return words[state];
}

static void write_text(FILE *out, struct span field)
{
	char *text = text_printable(field);

	fprintf(out, "\t%s", text);
	free(text);
}

/* The field is empty for a frame or a CPU that is none. */
static void write_number(FILE *out, uint32_t number)
{
	if (number == UINT32_MAX)
		fputc('\t', out);
	else
		fprintf(out, "\t%" PRIu32, number);
}

/* At once, since the machine forgets a thread that has ended. */
static void write_thread(struct journal *journal, FILE *out, uint32_t tid)
{
	struct thread *thread = machine_thread_of(journal->machine, tid);

	if (thread->is_saved)
		return;
	thread->is_saved = true;
	fprintf(out, SAVED_MARK "thread\t%" PRIu32, tid);
	write_text(out, span_of(thread->name));
	if (thread->cgroup)
		write_text(out, journal->machine->cgroups.at[thread->cgroup - 1]);
	fputc('\n', out);
}

static void write_cpu(struct journal *journal, FILE *out, uint32_t cpu)
{
	if (cpu >= journal->recording->topology.count)
		return;

	const struct cpu_topology *site = &journal->recording->topology.at[cpu];

	EXTEND(journal->cpus, (size_t)cpu + 1);
	if (site->known && !journal->cpus.at[cpu])
		fprintf(out, SAVED_MARK "cpu\t%u\t%u\t%u\n", cpu, site->socket, site->core);
	journal->cpus.at[cpu] = true;
}

static void write_module(FILE *out, const struct module *module)
{
	struct build_id id =
		module->binary ? module->binary->build_id : (struct build_id){ .size = 0 };
	bool needs_table = module->kind != MODULE_GENERATED || !module->is_walked;

	fprintf(out, SAVED_MARK "module\t%u", module->number);
	write_text(out, span_of(module->path));
	fputc('\t', out);
	for (size_t i = 0; i < id.size; i++)
		fprintf(out, "%02x", id.bytes[i]);
	fprintf(out, "\t%s",
		module->has_table && needs_table ? journal_state_word(module->state) : "");
	for (unsigned i = 0; i < module->authors.count; i++)
		fprintf(out, "\t%u", module->authors.at[i]);
	fputc('\n', out);
}

static void write_new_code(struct journal *journal, FILE *out)
{
	const struct calls *calls = journal->calls;
	const struct code *code = &calls->code;

	for (; journal->modules < code->modules.count; journal->modules++)
		write_module(out, code->modules.at[journal->modules]);
	for (; journal->locations < code->locations.count; journal->locations++)
		fprintf(out, SAVED_MARK "location\t%zu\t%u\t%" PRIx64 "\n", journal->locations,
			code->locations.at[journal->locations].module,
			code->location_index.at[journal->locations] &
				((UINT64_C(1) << PLACE_BITS) - 1));
	for (; journal->frames < calls->frames.count; journal->frames++) {
		fprintf(out, SAVED_MARK "stack\t%zu", journal->frames);
		write_number(out, calls_parent(calls, (uint32_t)journal->frames));
		fprintf(out, "\t%u\n", calls_location(calls, (uint32_t)journal->frames));
	}
}

static void write_row(FILE *out, const struct trace_row *row)
{
	fprintf(out, SAVED_MARK "%s\t%" PRIu64 "\t%" PRIu64 "\t%u\t%u",
		row->state ? "state" : "samples", row->from / MS, row->to / MS, row->pid, row->tid);
	write_number(out, row->frame);
	fprintf(out, "\t%s\t%.0f", journal_column_word(row->state ? row->state : row->column),
		row->value);
	if (row->state) {
		fprintf(out, "\t%.0f%s\n", row->thread_ns, row->is_passive ? "\tpassive" : "");
		return;
	}
	write_number(out, row->samples);
	write_number(out, row->cpu);
	fputc('\n', out);
}

static void write_rows(struct journal *journal)
{
	FILE *out = journal->output->file;

	if (out) {
		write_new_code(journal, out);
		EACH (row, journal->rows)
			write_row(out, row);
	}
	journal->rows.count = 0;
	names_free(&journal->index);
	journal->index = (struct names){ 0 };
}

/* Adds the part of the row that lies within those blocks. */
static void add_to_blocks(struct journal *journal, const struct trace_row *row, uint64_t from,
			  uint64_t to)
{
	uint64_t key[] = { from, to, key_of_pair(row->tid, row->cpu),
			   key_of_pair(row->frame,
				       row->state << 16 | row->column << 1 | row->is_passive) };
	uint32_t number = names_add(&journal->index, KEY(key));
	double share = row->to > row->from ? (double)(MIN(to, row->to) - MAX(from, row->from)) /
						     (double)(row->to - row->from)
					   : 1;

	if (number == journal->rows.count)
		*APPEND(journal->rows) = (struct trace_row){
			from,	    to,		 row->pid,
			row->tid,   row->cpu,	 row->frame,
			row->state, row->column, .is_passive = row->is_passive
		};

	struct trace_row *sum = &journal->rows.at[number];

	sum->value += share * row->value;
	sum->thread_ns += share * row->thread_ns;
	sum->samples += row->samples;
}

/* A row that lasts for several blocks becomes three at most, so an idle thread takes little
 * room. */
void journal_add(struct journal *journal, const struct trace_row *row)
{
	FILE *out = journal->output->file;

	if (!out)
		return;
	write_thread(journal, out, row->pid);
	write_thread(journal, out, row->tid);
	write_cpu(journal, out, row->cpu);
	for (journal->block = MAX(journal->block, MS); row->to > LANE_STEPS * journal->block;)
		journal->block *= 2;

	uint64_t block = journal->block, first = row->from / block * block,
		 last = row->to / block * block;

	add_to_blocks(journal, row, first, first + block);
	if (last > first + block)
		add_to_blocks(journal, row, first + block, last);
	if (last > first && row->to > last)
		add_to_blocks(journal, row, last, last + block);
	if (journal->rows.count >= MOST_UNWRITTEN_ROWS)
		write_rows(journal);
}

void journal_flush(struct journal *journal, uint64_t time)
{
	if (time < journal->flushed_at + journal->block)
		return;
	journal->flushed_at = time;
	write_rows(journal);
}

void journal_rename(struct journal *journal, const struct observation *seen)
{
	const struct thread *thread = machine_thread_of(journal->machine, seen->id.tid);

	if (thread->is_saved && seen->name.text.at && !span_is(seen->name.text, thread->name))
		write_rows(journal);
}

static void write_peer(FILE *out, const struct actor *peer)
{
	fputs(SAVED_MARK "peer", out);
	write_text(out, span_of(peer->name));
	write_text(out, span_of(peer->program));
	fprintf(out, "\t%u", peer->pid);
	for (uint32_t state = WALL_RUNNING; state < WALL_STATE_END; state++)
		if (peer->thread_ns[state] > 0)
			fprintf(out, "\t%s\t%.0f", journal_column_word(state),
				peer->thread_ns[state]);
	fputc('\n', out);
	for (size_t i = 0; i < peer->frames.count; i++)
		fprintf(out, SAVED_MARK "place\t%" PRIu64 "\t%.0f\n", peer->frames.at[i],
			peer->frame_ns.at[i]);
}

static void write_ties(FILE *out, const struct ties *ties)
{
	EACH (tie, *ties) {
		fprintf(out, SAVED_MARK "tie\t%s\t%s\t%s", journal_column_word(tie->of.state),
			tie_kind_name(tie->of.kind), tie->of.is_inner ? "inner" : "");
		write_text(out, span_of(tie->of.name));
		write_text(out, span_of(tie->of.waiter));
		fprintf(out, "\t%.0f\t%.0f\t%.0f\t%.0f\t%.3f\n", tie->elapsed, tie->thread_ns,
			tie->waits, tie->answers, tie->limit);
		EACH (peer, tie->peers)
			write_peer(out, peer);
	}
	fprintf(out, SAVED_MARK "hand-overs\t%.0f\n", ties->hand_overs);
	EACH (thread, ties->deadlock) {
		fprintf(out, SAVED_MARK "deadlock\t%u", thread->tid);
		write_text(out, span_of(thread->name));
		write_number(out, thread->frame);
		fprintf(out, "\t%s\n", journal_column_word(thread->state));
	}
}

void journal_write_sums(struct journal *journal)
{
	const struct recording *recording = journal->recording;
	const struct transfers *moved = &recording->transfers;
	struct calls *calls = journal->calls;
	FILE *out = journal->output->file;

	write_rows(journal);
	if (!out)
		return;
	write_ties(out, &recording->ties);
	EACH (program, recording->programs) {
		fputs(SAVED_MARK "program", out);
		write_text(out, span_of(program->name));
		fprintf(out, "\t%.0f\t%s", program->starts,
			recording->misses_starts ? "seen" : "all");
		write_text(out, span_of(program->file ? program->file : ""));
		fputc('\n', out);
	}
	EACH (lane, recording->timeline) {
		if (!(*lane)->file)
			continue;
		fprintf(out, SAVED_MARK "argument\t%u", (*lane)->thread);
		write_text(out, span_of((*lane)->file));
		fputc('\n', out);
	}
	fprintf(out, SAVED_MARK "transfers\t%.0f\t%.0f\t%.0f\t%.0f\n", moved->reads, moved->writes,
		moved->read_bytes, moved->written_bytes);
	EACH (weight, calls->weights)
		if (calls->is_weighed && weight->column == POLLED_CLOCK)
			fprintf(out, SAVED_MARK "elapsed\t%u\t%.0f\n", weight->frame,
				calls_elapsed(calls, weight));
}

static void write_names(FILE *out, struct code *code, uint32_t location)
{
	struct source_frames frames = code_source(code, location);
	const char *signature = code_signature(code, code_function_number(code, location));
	const struct function *function = code_function(code, location);

	fprintf(out, SAVED_MARK "name\t%u\t%s\t%s", location, journal_owner_word(function->owner),
		signature == function->name ? "" : signature);
	EACH (frame, frames)
		fprintf(out, "\t%s\t%s\t%u",
			frame == &LAST(frames) && !function->is_named ? "" : frame->function,
			frame->file ? frame->file : "", frame->line);
	fputc('\n', out);
}

/* The reading of a module's names may have failed, or have added to its authors. */
void journal_finish(struct journal *journal)
{
	FILE *out = journal->output->file;
	struct code *code = &journal->calls->code;

	if (!out || !journal->recording->calls)
		return;
	code_find_sources(code);
	EACH (module, code->modules)
		if ((*module)->has_table)
			write_module(out, *module);
	for (uint32_t location = 0; location < journal->locations; location++)
		write_names(out, code, location);
}

void journal_free(struct journal *journal)
{
	free(journal->rows.at);
	free(journal->cpus.at);
	names_free(&journal->index);
}
