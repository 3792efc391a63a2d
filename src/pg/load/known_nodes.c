/*
 * known_nodes.c
 *	  The nodes that are already loaded, for a reader whose file says less about them.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/load/known_nodes.h"
#include "pg/load/load.h"
#include "pg/server/statement.h"

static Statement read_nodes = {"SELECT name, cpus, specialized_cpus, state FROM fairshare.node"
							   " WHERE cluster = $1 AND valid_from <= $2 AND $2 < valid_until",
							   {TEXTOID, TIMESTAMPTZOID}};

typedef struct Receiver
{
	Input *input;
	KnownNodeCallback callback;
} Receiver;

static void
pass_on(const Datum *values, const bool *nulls, void *arg)
{
	const Receiver *receiver = arg;

	receiver->callback(receiver->input, TextDatumGetCString(values[0]), DatumGetInt64(values[1]),
					   DatumGetInt64(values[2]), string_or_null(values[3], nulls[3]));
}

void
each_known_node(Input *input, KnownNodeCallback callback)
{
	Load *load = (Load *) input;
	Datum args[] = {CStringGetTextDatum(load_cluster(load, NULL)->name),
					TimestampTzGetDatum(load->as_of)};

	statement_write(&read_nodes, args, pass_on, &(Receiver){input, callback});
}
