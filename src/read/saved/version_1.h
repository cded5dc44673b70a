/*
 * Migrates the lines of saved recordings of versions 1 and 2 as they are read. Those hold folds of
 * a trace, and not its rows. After the mark come, with tabs between:
 *   author  a user who had a say in the paths of a module, and that module
 *   part    the scope, the name, and pairs of an event and its count
 *   code    its number, module, owner and signature, and triples of function, file and line
 *   frame   its number, its parent's or none, its code's, and pairs of an event and its count
 *   lane    the thread, its name, the state's event, a step's seconds, and those in each step
 */
#ifndef READ_SAVED_VERSION_1_H
#define READ_SAVED_VERSION_1_H

#include "read/saved/rows.h"

int version_1_take(struct saved_trace *saved, struct span kind, struct span text,
		   struct error *error);
/* Makes the parts of --by thread from the lanes, unless the file had those. */
void version_1_finish(struct saved_trace *saved);

#endif
