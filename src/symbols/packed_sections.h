/*
 * Distributions pack the sections of a debug file, and libdw unpacks them all at its first look at
 * any. These come before that, and leave it only what is needed.
 */
#ifndef SYMBOLS_PACKED_SECTIONS_H
#define SYMBOLS_PACKED_SECTIONS_H

#include "symbols/binary.h"

/* For a binary that is only unwound. It does not wait for a debuginfod server. */
void packed_sections_keep_frames(const struct binary *binary);
/* For one whose lines and functions are read. */
void packed_sections_keep_source(const struct binary *binary);
bool packed_sections_have_zstd(const struct binary *binary);

#endif
