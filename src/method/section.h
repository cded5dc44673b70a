/*
 * The body of a report is a list of sections, each a titled table with remarks under it. Methods
 * and render/sections.c fill the list for one medium, and that medium's output prints it.
 *
 * A section is opened, and then takes rows and their cells. The cells of its first row define its
 * columns, so every row must have the same ones.
 */
#ifndef METHOD_SECTION_H
#define METHOD_SECTION_H

#include "base/memory.h"

enum column_kind {
	COLUMN_TEXT,
	COLUMN_ORIGIN, /* text that says which workload or part a row is of */
	COLUMN_SOURCE, /* text that is a line of code */
	COLUMN_EFFECT, /* text that is "better" or "worse", if it is either */
	COLUMN_NUMBER,
	COLUMN_COUNT,
	COLUMN_ORDINAL, /* a number without separators, such as a line's */
	COLUMN_SHARE, /* 0.25 is shown as 25% */
	COLUMN_CHANGE, /* the same with a sign */
	COLUMN_FLAG,
};

struct table_column {
	const char *key; /* for programs; the last column has none */
	const char *title;
	enum column_kind kind;
	bool charted; /* the first column that is no origin names the bars */
};

/* The text is NULL or the number NaN where it is unknown. */
struct table_cell {
	const char *text;
	double number;
};

/* Zero it and set the first three. Its strings stay the caller's. */
struct table {
	const char *key, *title;
	const struct table_column *columns;
	size_t most_rows; /* on a page; 0 for as many as is usual there */
	VECTOR(struct table_cell) cells;
	VECTOR(bool) marks; /* by row: the verdict, a critical part, a real change */
};

enum medium {
	FOR_TERMINAL = 1,
	FOR_MARKDOWN = 2,
	FOR_PAGE = 4,
	FOR_DATA = 8, /* the workbook and the CSV: full paths, and throughputs as Work / Time */
	FOR_VERBOSE = 16, /* the terminal with -v */
	FOR_DETAIL = FOR_VERBOSE | FOR_PAGE | FOR_DATA,
	FOR_ALL = FOR_TERMINAL | FOR_MARKDOWN | FOR_DETAIL,
};

/* What an output may draw for a section. An output with no such drawing prints its table. */
enum section_kind {
	SECTION_TABLE,
	SECTION_ANSWER,
	SECTION_STATES, /* of the elapsed time, as nested bars */
	SECTION_TREE, /* of top-down */
	SECTION_CEILINGS, /* with their rooflines */
	SECTION_THREADS,
	SECTION_FLAMES,
	SECTION_PARTS,
	SECTION_TIMELINE,
};

/* What a terminal shows with the name of a row. Any text may be NULL. */
struct row_extras {
	int depth; /* of its indentation */
	const char *place, *inlined; /* after the name of a function */
	const char *asides[4]; /* on lines of their own */
};

struct section {
	const char *key, *sheet; /* its names in the CSV and in the workbook */
	const char *title; /* for people */
	enum section_kind kind;
	size_t most_rows; /* in a terminal, unless more are asked for; 0 for all */
	const char *heading; /* in a terminal, if that says more than the title; or NULL */
	const char *note; /* on a page: how to read it; or NULL */
	bool hides_marks; /* a marked row gets no arrow in a terminal */
	size_t hidden_rows;
	struct table table;
	VECTOR(struct table_column) columns;
	VECTOR(int) widths; /* by column, in a terminal; 0 for that of its widest cell */
	VECTOR(struct row_extras) extras; /* by row, in a terminal */
	VECTOR(const char *) remarks;
};

/* Its strings are the report's or its arena's. */
struct sections {
	struct section *at, *current;
	size_t count, room;
	enum medium medium;
	bool verbose;
	size_t rows_asked; /* of every table; 0 if none were */
	int level, width; /* of the top-down tree, or 0; of the terminal, in columns */
	const char *plotted; /* the event whose roofline is asked for, or NULL */
	const char *origin[3]; /* for data: the workload, PMU and part that rows are of */
	/* What methods tell the rest of the report. */
	bool explains_events; /* so their counts need no listing */
	bool rests_on_model;
	const char *what_if; /* a sentence for the answer of a page, or NULL */
	char footnote[100]; /* the last sentence in a terminal, or empty */
	struct arena arena;
};

/*
 * Takes the members of wanted up to hides_marks. Returns NULL unless the list is for one of those
 * media. For data, a section with the same key is continued.
 */
struct section *section_open(struct sections *out, unsigned media, struct section wanted);
/* A title, heading or note. NULL for data, which has none. */
const char *section_words(struct sections *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* A sentence under the table. Frees the text. */
void section_remark(struct sections *out, char *text);

/* Returns false, and wants no cells, if the table is full and the row is not marked. */
bool section_row(struct sections *out, bool marked);
void section_text(struct sections *out, const char *key, const char *title, const char *text);
void section_number(struct sections *out, const char *key, const char *title, enum column_kind kind,
		    double number);
/* The same, for the one column that is drawn as bars. */
void section_bars(struct sections *out, const char *key, const char *title, enum column_kind kind,
		  double number);
void section_cell(struct sections *out, struct table_column column, const char *text,
		  double number);
/*
 * For a terminal alone, which has room for few columns. As in printf(), a negative width aligns the
 * text to the left. The row's name is its first cell or, if that is aligned right, its last.
 */
void section_brief(struct sections *out, const char *title, int width, const char *text);
/* Of the latest row, in a terminal. */
struct row_extras *section_extras(struct sections *out);

/* Empties the list, which can then be filled again. */
void sections_free(struct sections *out);

#endif
