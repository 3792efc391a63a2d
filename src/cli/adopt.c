/*
 * adopt.c
 *		fairshare adopt: the latest sshare's usage becomes the opening balance.
 */
#include "postgres_fe.h"

#include "cli/command.h"
#include "cli/database.h"

static ExitStatus
run_adopt(int operand_count, char **operands)
{
	char *balances = query_value("SELECT @extschema@.fairshare_adopt(cluster => $1::text)",
								 PARAMS(common_options.cluster));

	printf("The latest sshare is now the opening balance of %s associations.\n", balances);
	pg_free(balances);
	execute("SELECT @extschema@.fairshare_refresh()", NO_PARAMS);
	return EXIT_OK;
}

const Command adopt_command = {
	.name = "adopt",
	.summary = "take the latest sshare's usage as the opening balance",
	.description =
		"Stores the usage in the latest sshare as an opening balance, and refreshes the standing. "
		"Use it where the loaded jobs cannot explain Slurm's usage: old ones were purged, or "
		"usage was reset by hand. Answers about earlier times do not change.",
	.example = "sshare -a -l -m -P | fairshare load - && fairshare adopt",
	.run = run_adopt,
};
