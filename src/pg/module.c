/*
 * module.c
 *	  What makes the library a PostgreSQL module, and its one setting.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/guc.h"

#include "pg/runs/pack/pack.h"

PG_MODULE_MAGIC;

void _PG_init(void);

void
_PG_init(void)
{
	DefineCustomBoolVariable("fairshare.use_pack", "Reads ended runs from their packed copy.",
							 "Off, they are read from fairshare.job, with the same result.",
							 &use_pack, true, PGC_USERSET, 0, NULL, NULL, NULL);
}
