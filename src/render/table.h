/* Tables with fixed columns, as diff and validate have, and what all outputs ask of a table. */
#ifndef RENDER_TABLE_H
#define RENDER_TABLE_H

#include <stdio.h>

#include "base/json.h"
#include "base/number_format.h"
#include "method/section.h"

/* Starts a row, whose cells then follow in order. */
void table_row(struct table *table, bool marked);
void table_text(struct table *table, const char *text);
void table_number(struct table *table, double number);
void table_free(struct table *table);

size_t table_width(const struct table *table);
/* The first column that is no origin. */
size_t table_name_column(const struct table *table);
const struct table_cell *table_cell(const struct table *table, size_t row, size_t column);
bool table_column_is_empty(const struct table *table, size_t column);
bool column_is_text(const struct table_column *column);
/* A number as people read it; "" if it is unknown. */
struct number_text table_number_text(enum column_kind kind, double number);

/* Aligned, without the columns that are empty. */
void table_print(FILE *out, const struct table *table);
/* In the columns of a terminal, as that prints them. */
int table_column_width(const struct table *table, size_t column);
int table_printed_width(const struct table *table);
void table_print_csv(FILE *out, const struct table *table, char separator);
void table_print_csv_number(FILE *out, double number);
/* An array of objects. */
json_t *table_json(const struct table *table);

#endif
