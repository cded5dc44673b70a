/*
 * A mapped file shows whatever is written into it later, as by cp or strip, and reading beyond its
 * new end raises SIGBUS. Once any file is watched, such a read gives zeros instead. What has been
 * read from a watched file holds only if the file is found unchanged afterwards.
 */
#ifndef SYMBOLS_FILE_WATCH_H
#define SYMBOLS_FILE_WATCH_H

#include <stdbool.h>
#include <sys/stat.h>

/* Zeroed, it watches nothing. */
struct file_watch {
	char *path;
	int fd; /* -1 if descriptors are scarce; the file is then found by its path */
	struct stat first;
};

/* The descriptor stays the caller's. */
void file_watch_start(struct file_watch *watch, int fd, const char *path);
bool file_watch_sees_change(const struct file_watch *watch);
/* A copy in memory of the file as it first was, for the caller to close; or -1. */
int file_watch_copy(const struct file_watch *watch);
void file_watch_end(struct file_watch *watch);

#endif
