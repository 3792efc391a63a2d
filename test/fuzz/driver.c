/*
 * driver.c
 *	  Runs libFuzzer inside a backend, where palloc, ereport and our tables exist.
 *
 * Each input becomes $1 of a query, in a subtransaction that is rolled back. An error is a fine
 * answer to bad input, unless it is an internal one.
 */
#include "postgres.h"

#include <signal.h>

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

PG_MODULE_MAGIC;

/* Rolled-back rows pile up, and would make every scan slower. */
#define RUNS_BETWEEN_SWEEPS 500

extern int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*run)(const uint8 *, size_t));

static SPIPlanPtr query;
static const char *sweep;

static void
abort_on_internal_error(void)
{
	ErrorData *error = CopyErrorData();

	if (ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_INTERNAL_ERROR)
	{
		fprintf(stderr, "internal error at %s:%d: %s\n", error->filename, error->lineno,
				error->message);
		abort();
	}
	FlushErrorState();
}

static int
run_input(const uint8 *data, size_t size)
{
	static int64 runs;
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext context = AllocSetContextCreate(caller, "input", ALLOCSET_DEFAULT_SIZES);
	ResourceOwner owner = CurrentResourceOwner;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		Datum bytes = PointerGetDatum(cstring_to_text_with_len((const char *) data, size));

		SPI_execute_plan(query, &bytes, NULL, false, 0);
		SPI_freetuptable(SPI_tuptable);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		abort_on_internal_error();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;
	MemoryContextDelete(context);

	if (++runs % RUNS_BETWEEN_SWEEPS == 0 && sweep[0])
		SPI_execute(sweep, false, 0);
	return 0;
}

PG_FUNCTION_INFO_V1(fuzz);

/* fuzz(query, sweep, options) ends the process, with status 0 if nothing was found. */
Datum
fuzz(PG_FUNCTION_ARGS)
{
	char *options = text_to_cstring(PG_GETARG_TEXT_PP(2));
	char **argv = palloc0((strlen(options) + 2) * sizeof(char *));
	int argc = 0;
	Oid type = BYTEAOID;

	argv[argc++] = "fuzz";
	for (char *option = strtok(options, " "); option; option = strtok(NULL, " "))
		argv[argc++] = option;
	sweep = text_to_cstring(PG_GETARG_TEXT_PP(1));

	SPI_connect();
	query = SPI_prepare(text_to_cstring(PG_GETARG_TEXT_PP(0)), 1, &type);

	/* libFuzzer needs this signal to find hangs, but leaves another handler alone. */
	signal(SIGALRM, SIG_DFL);
	PG_RETURN_INT32(LLVMFuzzerRunDriver(&argc, &argv, run_input));
}
