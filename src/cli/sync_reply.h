/*
 * sync_reply.h
 *		One step of a sync: asking one of Slurm's commands, and loading its reply.
 */
#ifndef FAIRSHARE_CLI_SYNC_REPLY_H
#define FAIRSHARE_CLI_SYNC_REPLY_H

#include "cli/slurm.h"
#include "cli/upload.h"

#define HOUR ((time_t) 3600)
#define DAY (24 * HOUR)

/* Under fed_display, a command would also list what the other clusters of the federation have. */
#define ONLY_THIS_CLUSTER "--local"

typedef struct Sync
{
	LoadSettings settings;
	const char *slurm_cluster; /* settings.cluster as Slurm spells it */
	int timeout;
	bool with_steps;
	bool is_quiet;
	ExitStatus outcome; /* the worst of all loads so far */
} Sync;

extern Sync this_sync;

/* A command's output, not yet loaded */
typedef struct Reply
{
	Source *source; /* NULL if the command failed */
	char taken[64];
} Reply;

typedef struct Loaded
{
	bool is_loaded;
	bool is_whole; /* no line was rejected */
	int64 records;
} Loaded;

extern Reply ask_slurm(SlurmCall call);
extern Reply ask_controller(const char *name, const char *const *argv);
extern Reply ask_sacctmgr(const char *const *words); /* those after "show" */

/* Either uses the reply up. */
extern Loaded load_reply(Reply reply);
extern void discard_reply(Reply reply);

#endif
