/*
 * what_if.h
 *	  Changes of policy as an administrator writes them, and what they do.
 */
#ifndef FAIRSHARE_WHAT_IF_H
#define FAIRSHARE_WHAT_IF_H

#include "core/tree/tree_versions.h"
#include "policy/policy_keys.h"

/* what_if.c: returns checked Changes. Times without an offset are in "zone", or the session's. */
extern List *what_if_parse(const char *text, Origin origin, pg_tz *zone);

/* what_if.c: raises an error if a what-if has filled the current memory context past its limit. */
extern void what_if_check_memory(const Change *change);

static inline bool
what_if_is_blank(const char *text)
{
	return text == NULL || text[strspn(text, " \t\r\n")] == '\0';
}

/* eras.c: applies Changes in their order, leaving out those of a later origin than "last". */
extern Eras *eras_build(List *changes, Origin last);

/*
 * eras.c: the value that the Changes give a setting, or a key of the named partition or QOS, at
 * that time. It is "" if they clear it, and NULL if they say nothing.
 */
extern const char *changes_text_at(List *changes, const PolicyKey *key, const char *name,
								   Seconds time);

/* tree_edit.c: makes the trees apply these Changes to associations. */
extern void trees_set_edits(TreeVersions *trees, List *changes, Origin last);
extern bool changes_add_associations(List *changes);
extern bool changes_reshape_tree(List *changes); /* by Add, Remove or Parent */

#endif
