/*
 * trust.c
 *	  Whether the triggers have told the packed copy of every change of fairshare.job. See format.h.
 */
#include "postgres.h"

#include "access/table.h"
#include "storage/lmgr.h"
#include "utils/rel.h"

#include "pg/runs/pack/pack.h"

/*
 * A statement keeps its table open until its last trigger has fired. A query that merely reads the
 * table after a write in the same transaction looks the same, which costs it time only.
 */
bool
job_is_being_changed(void)
{
	Relation job = table_open(extension_relation("job"), AccessShareLock);
	bool changing = job->rd_refcnt > 1 && CheckRelationLockedByMe(job, RowExclusiveLock, false);

	table_close(job, NoLock);
	return changing;
}

/* Each ALTER TABLE of a trigger writes a new version of its row in pg_trigger. */
int64
pack_triggers_version(void)
{
	static Statement version = {
		"SELECT bit_xor(hashtextextended(concat_ws(' ', oid, xmin, ctid), 0)) FROM pg_trigger"
		" WHERE tgrelid = 'fairshare.job'::regclass AND (tgname, tgenabled) IN"
		" (('pack_inserts', 'O'), ('pack_updates', 'O'), ('pack_deletes', 'O'),"
		" ('pack_truncate', 'A'), ('pack_replicated', 'R')) HAVING count(*) = 5"};
	int64 result = TRIGGERS_DISARMED;

	statement_read(&version, NULL, take_int64, &result);
	return result;
}

List *
pack_trusted_segments(const char *cluster)
{
	List *segments = job_is_being_changed() ? NIL : pack_segments(cluster);
	int64 version = segments ? pack_triggers_version() : TRIGGERS_DISARMED;
	ListCell *cell;

	if (version == TRIGGERS_DISARMED)
		return NIL;
	foreach(cell, segments)
		if (((const Segment *) lfirst(cell))->triggers_version != version)
			return NIL;
	return segments;
}
