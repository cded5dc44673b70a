#include "base/permissions.h"

#include <endian.h>
#include <grp.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/xattr.h>

#include "base/memory.h"

enum { MAX_ACL_ENTRIES = 128, MAX_GROUPS = 1024, ACCOUNT_BYTES = 4096 };

struct acl {
	struct posix_acl_xattr_header header;
	struct posix_acl_xattr_entry entries[MAX_ACL_ENTRIES];
};

/* A user with no account is in no group. */
static bool is_member(uid_t user, gid_t group)
{
	char text[ACCOUNT_BYTES];
	struct passwd room, *account = NULL;
	gid_t groups[MAX_GROUPS];
	int count = MAX_GROUPS;

	if (getpwuid_r(user, &room, text, sizeof(text), &account) || !account)
		return false;
	getgrouplist(account->pw_name, account->pw_gid, groups, &count);
	for (int i = 0; i < MIN(count, MAX_GROUPS); i++)
		if (groups[i] == group)
			return true;
	return false;
}

/* With a list, the group's bits of the mode are its mask. */
static bool acl_allows(const struct acl *acl, size_t count, uid_t user, unsigned wanted,
		       const struct stat *status)
{
	bool is_in_a_group = false, a_group_may = false;

	for (const struct posix_acl_xattr_entry *entry = acl->entries; entry < acl->entries + count;
	     entry++) {
		unsigned tag = le16toh(entry->e_tag), id = le32toh(entry->e_id);
		bool may = le16toh(entry->e_perm) & status->st_mode >> 3 & wanted;

		if (tag == ACL_USER && id == user)
			return may;
		if ((tag == ACL_GROUP && is_member(user, id)) ||
		    (tag == ACL_GROUP_OBJ && is_member(user, status->st_gid))) {
			is_in_a_group = true;
			a_group_may |= may;
		}
	}
	return is_in_a_group ? a_group_may : status->st_mode & wanted;
}

bool user_may(uid_t user, int wanted, int fd, const struct stat *status)
{
	/* An owner can change the mode. */
	if (!user || user == status->st_uid)
		return true;

	char path[32];
	struct acl acl;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

	ssize_t size = getxattr(path, "system.posix_acl_access", &acl, sizeof(acl));
	bool group_may = status->st_mode >> 3 & (unsigned)wanted,
	     others_may = status->st_mode & (unsigned)wanted;

	if (size > 0)
		return acl_allows(&acl, ((size_t)size - sizeof(acl.header)) / sizeof(*acl.entries),
				  user, (unsigned)wanted, status);
	return group_may != others_may && is_member(user, status->st_gid) ? group_may : others_may;
}
