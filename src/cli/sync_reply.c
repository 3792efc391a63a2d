/*
 * sync_reply.c
 *		One step of a sync: asking one of Slurm's commands, and loading its reply.
 */
#include "postgres_fe.h"

#include "cli/database.h"
#include "cli/message.h"
#include "cli/moment.h"
#include "cli/sync_reply.h"

Sync this_sync;

Reply
ask_slurm(SlurmCall call)
{
	char *now = current_moment();
	Reply reply;

	strlcpy(reply.taken, now, sizeof(reply.taken));
	pg_free(now);
	call.timeout = this_sync.timeout;
	reply.source = run_slurm(&call);
	return reply;
}

Reply
ask_controller(const char *name, const char *const *argv)
{
	return ask_slurm((SlurmCall){name, argv, common_options.cluster});
}

Reply
ask_sacctmgr(const char *const *words)
{
	const char *argv[MAX_WORDS] = {"sacctmgr", "-P", "show"};

	append_words(argv, words);
	return ask_slurm((SlurmCall){psprintf("sacctmgr show %s", words[0]), argv, .in_utc = true});
}

void
discard_reply(Reply reply)
{
	if (reply.source)
		source_close(reply.source);
}

Loaded
load_reply(Reply reply)
{
	LoadSettings dated = this_sync.settings;
	PGresult *loaded = NULL;
	Loaded result = {false};

	dated.as_of = reply.taken;
	if (reply.source)
		loaded = upload_source(reply.source, &dated);

	/* Even a list of no jobs has a header. */
	if (loaded && field(loaded, 0, "kind") == NULL)
		report_error("%s printed nothing", reply.source->name);
	else if (loaded)
	{
		result.is_loaded = true;
		result.is_whole = upload_status(loaded) == EXIT_OK;
		result.records = (int64) field_number(loaded, 0, "records");
		if (!this_sync.is_quiet)
			print_upload_summary(reply.source->name, loaded);
	}
	this_sync.outcome =
		worse_status(this_sync.outcome, result.is_loaded ? upload_status(loaded) : EXIT_FAILED);

	PQclear(loaded);
	discard_reply(reply);
	return result;
}
