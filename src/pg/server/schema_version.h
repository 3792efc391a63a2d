/*
 * schema_version.h
 *	  When the library meets the SQL definitions of another version.
 *
 * A connection keeps the library that it has loaded, so during an update an old one can meet new
 * tables, or a new one old tables. Either would misread the packed copy.
 */
#ifndef FAIRSHARE_SCHEMA_VERSION_H
#define FAIRSHARE_SCHEMA_VERSION_H

/* Only the definitions that this library was built for have it. */
#define LAYOUT_TYPE "layout_2"

static inline void
report_other_layout(void)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("library version %s does not match this database's fairshare", FAIRSHARE_VERSION),
		errhint("Connect again. If the error remains, run ALTER EXTENSION fairshare UPDATE."));
}

#endif
