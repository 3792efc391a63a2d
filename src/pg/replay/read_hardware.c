/*
 * read_hardware.c
 *	  Reads a cluster's nodes, outages and reservations.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/replay/replay_input.h"

static Seconds
time_of(const Datum *values, const bool *nulls, int column)
{
	return nulls[column] ? SECONDS_MAX
						 : seconds_from_timestamp(DatumGetTimestampTz(values[column]));
}

static void
read_node(const Datum *values, const bool *nulls, void *arg)
{
	hardware_add_period(arg,
						(NodePeriod){hardware_add_node(arg, TextDatumGetCString(values[0])),
									 time_of(values, nulls, 1),
									 time_of(values, nulls, 2),
									 {.cpus = DatumGetInt64(values[3]),
									  .memory = nulls[4] ? UNCHANGED : DatumGetInt64(values[4]),
									  .weight = DatumGetInt64(values[5]),
									  .gres = string_or_null(values[6], nulls[6]),
									  .features = string_or_null(values[7], nulls[7])}});
}

static void
read_outage(const Datum *values, const bool *nulls, void *arg)
{
	int node = hardware_find_node(arg, TextDatumGetCString(values[0]));

	if (node != NO_SUCH_NODE)
		hardware_add_closure(arg, (Closure){time_of(values, nulls, 1), time_of(values, nulls, 2),
											.nodes = list_make1_int(node),
											.drains = !nulls[3] && DatumGetBool(values[3])});
}

/* A reservation of some cores on each node is taken as one of fewer, whole nodes. */
static List *
nodes_worth(const Hardware *hardware, List *nodes, double cpus, Seconds time)
{
	Seconds until = SECONDS_MAX;
	NodeSpec *specs = hardware_nodes_at(hardware, time, &until);
	int count = 0;

	for (; count < list_length(nodes); count++)
	{
		double own = (double) specs[list_nth_int(nodes, count)].cpus;

		if (cpus < own / 2)
			break;
		cpus -= own;
	}
	pfree(specs);
	return list_truncate(nodes, count);
}

static void
read_reservation(const Datum *values, const bool *nulls, void *arg)
{
	Closure closure = {time_of(values, nulls, 1), time_of(values, nulls, 2),
					   TextDatumGetCString(values[0]),
					   hardware_nodes_in(arg, TextDatumGetCString(values[3]), NULL)};
	TresList reserved;

	tres_parse(string_or_null(values[4], nulls[4]), TRES_COUNTS, &reserved);
	if (tres_count(&reserved, "cpu") > 0)
		closure.nodes = nodes_worth(arg, closure.nodes, tres_count(&reserved, "cpu"), closure.from);
	if (closure.nodes != NIL)
		hardware_add_closure(arg, closure);
}

Hardware *
read_hardware(const Site *site, Seconds since)
{
	/* In Slurm's order, in which n9 comes before n10. */
	static Statement nodes = {
		"SELECT name, valid_from, valid_until, greatest(cpus - specialized_cpus, 0),"
		" memory - least(specialized_memory, memory), greatest(weight, 0), gres, features"
		" FROM (SELECT name, CASE WHEN valid_from > min(valid_from) OVER () THEN valid_from"
		"  ELSE '-infinity' END AS valid_from, valid_until, cpus, specialized_cpus, memory,"
		"  specialized_memory, weight, gres, features, state FROM fairshare.node WHERE cluster = $1) node"
		" WHERE state IS DISTINCT FROM 'FUTURE' AND valid_until > $2"
		" ORDER BY rtrim(name, '0123456789') COLLATE \"C\", length(name), name COLLATE \"C\", valid_from",
		{TEXTOID, TIMESTAMPTZOID}};
	static Statement outages = {
		"SELECT node, start_time, end_time, state ILIKE 'DRAIN%' FROM fairshare.node_outage"
		" WHERE cluster = $1 AND (end_time > $2 OR end_time IS NULL)",
		{TEXTOID, TIMESTAMPTZOID}};
	static Statement reservations = {
		"SELECT name, start_time, end_time, nodes, tres FROM fairshare.reservation"
		" WHERE cluster = $1 AND (end_time > $2 OR end_time IS NULL) AND nodes IS NOT NULL"
		" ORDER BY start_time, name",
		{TEXTOID, TIMESTAMPTZOID}};
	Datum args[] = {CStringGetTextDatum(site->cluster),
					TimestampTzGetDatum(seconds_to_timestamp(since))};
	Hardware *hardware = hardware_create();

	if (statement_read(&nodes, args, read_node, hardware) > 0)
	{
		statement_read(&outages, args, read_outage, hardware);
		hardware->has_outages = hardware->closures != NIL;
		statement_read(&reservations, args, read_reservation, hardware);
	}
	return hardware;
}
