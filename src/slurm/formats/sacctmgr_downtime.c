/*
 * sacctmgr_downtime.c
 *	  The tables of "sacctmgr show reservation" and "sacctmgr show event".
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "base/host_list.h"
#include "slurm/formats/downtime_readers.h"
#include "slurm/formats/export_fields.h"
#include "slurm/input/times.h"

/* A node that is only powered down has an event too, but is woken for a job. */
#define IN_SERVICE "IDLE|ALLOC|MIX"

const Field reservation_fields[RESERVATION_FIELDS] = {
	{"name", "Name", FIELD_NAME},		 {"start_time", "TimeStart", FIELD_TIME},
	{"end_time", "TimeEnd", FIELD_TIME}, {"nodes", "NodeName", FIELD_TEXT},
	{"tres", "TRES", FIELD_TRES},		 {"flags", "Flags", FIELD_TEXT},
};

const Field outage_fields[OUTAGE_FIELDS] = {
	{"node", "NodeName", FIELD_NAME},	 {"start_time", "TimeStart", FIELD_TIME},
	{"end_time", "TimeEnd", FIELD_TIME}, {"state", "State", FIELD_NAME},
	{"reason", "Reason", FIELD_TEXT},
};

/* Each table's columns are its fields, and then the cluster. */
static const char *const reservation_columns[] = {
	"Name", "TimeStart", "TimeEnd", "NodeName|NodeNames", "TRES", "Flags", "Cluster", NULL};
static const char *const event_columns[] = {"NodeName", "TimeStart", "TimeEnd", "State",
											"Reason",	"Cluster",	 NULL};

static bool
has_name_and_period(const bool *present)
{
	return present[DOWNTIME_NAME] && present[DOWNTIME_START] && present[DOWNTIME_END];
}

static bool
read_period(Input *input, const TableRow *row, const char *cluster, const char **values)
{
	TimeReading start;
	TimeReading end;

	if (!time_parse(input, cluster, row->cells[DOWNTIME_START], &start) || start.earlier == NO_TIME)
		input_reject(input, "TimeStart \"%s\" is not a time", row->cells[DOWNTIME_START]);
	else if (!time_parse(input, cluster, row->cells[DOWNTIME_END], &end))
		input_reject(input, "TimeEnd \"%s\" is not a time", row->cells[DOWNTIME_END]);
	else if (end.earlier != NO_TIME && Max(end.earlier, end.later) < start.earlier)
		input_reject(input, "TimeEnd is before TimeStart");
	else
	{
		/* The end may be in the second pass of the hour that repeats when summer time ends. */
		TimestampTz until = end.earlier >= start.earlier ? end.earlier : end.later;

		values[DOWNTIME_START] = pstrdup(timestamptz_to_str(start.earlier));
		values[DOWNTIME_END] = end.earlier == NO_TIME ? NULL : pstrdup(timestamptz_to_str(until));
		return true;
	}
	return false;
}

/* Only the reason for an outage is of any use when it is cut short. */
static bool
read_fields(Input *input, const TableRow *row, const Field *fields, int count, const char **values)
{
	for (int i = 0; i <= count; i++)
		if (row->cut[i] && &fields[i] != &outage_fields[OUTAGE_REASON])
		{
			input_reject(input, "%s \"%s\" is cut short; print the table with -P",
						 i < count ? fields[i].keys : "Cluster", row->cells[i]);
			return false;
		}
	for (int i = 0; i < count; i++)
		if (fields[i].kind != FIELD_TIME &&
			!field_read(input, &fields[i], row->cells[i], &values[i]))
			return false;
	return read_period(input, row, table_value(row, count), values);
}

static void
ignore_host(const char *name, void *arg)
{
}

static void
read_reservation_header(Input *input, const bool *present)
{
	if (!present[RESERVATION_NODES])
		input_warn(input, "the table does not name the reserved nodes; export it with "
						  "format=" SACCTMGR_RESERVATION_FIELDS);
}

static void
read_reservation(Input *input, const TableRow *row)
{
	const char *values[RESERVATION_FIELDS];

	if (!read_fields(input, row, reservation_fields, RESERVATION_FIELDS, values))
		return;
	if (values[DOWNTIME_NAME] == NULL)
		input_reject(input, "the reservation has no Name");
	else if (values[RESERVATION_NODES] &&
			 !host_list_each(values[RESERVATION_NODES], ignore_host, NULL))
		input_reject(input, "invalid host list \"%.100s\"", values[RESERVATION_NODES]);
	else
		((DowntimeSink *) input->records)->add(input, table_value(row, RESERVATION_FIELDS), values);
}

const Reader sacctmgr_reservation_reader = {
	.name = "sacctmgr show reservation",
	.lenient = true,
	.columns = reservation_columns,
	.accepts_header = has_name_and_period,
	.header = read_reservation_header,
	.row = read_reservation,
};

/* Without State, the rows could be reservations, or nodes that are only powered down. */
static bool
accepts_events(const bool *present)
{
	return has_name_and_period(present) && present[OUTAGE_STATE];
}

/* A sign such as "~" may follow the state. */
static bool
is_in_service(const char *state)
{
	return state && key_is_one_of(pnstrdup(state, strcspn(state, "*~#%!@^$-")), IN_SERVICE);
}

/* An event without a node is a change of the cluster's size. */
static void
read_event(Input *input, const TableRow *row)
{
	const char *values[OUTAGE_FIELDS];

	if (table_value(row, DOWNTIME_NAME) &&
		read_fields(input, row, outage_fields, OUTAGE_FIELDS, values) && values[DOWNTIME_NAME] &&
		!is_in_service(values[OUTAGE_STATE]))
		((DowntimeSink *) input->records)->add(input, table_value(row, OUTAGE_FIELDS), values);
}

const Reader sacctmgr_event_reader = {
	.name = "sacctmgr show event",
	.lenient = true,
	.columns = event_columns,
	.accepts_header = accepts_events,
	.row = read_event,
};
