/* What another user may do with a file, by its mode and its access control list. */
#ifndef BASE_PERMISSIONS_H
#define BASE_PERMISSIONS_H

#include <stdbool.h>
#include <sys/stat.h>

/* wanted is R_OK or X_OK. The descriptor may be one of O_PATH, and status is its fstat(). */
bool user_may(uid_t user, int wanted, int fd, const struct stat *status);

#endif
