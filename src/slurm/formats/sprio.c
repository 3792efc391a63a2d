/*
 * sprio.c
 *	  The table of sprio.
 */
#include "postgres.h"

#include <math.h>

#include "slurm/records/reports.h"

const Field sprio_fields[SPRIO_FIELDS] = {
	{"job_id", "JOBID", FIELD_NAME},
	{"partition", "PARTITION", FIELD_NAME, ""},
	{"priority", "PRIORITY", FIELD_INTEGER},
	{"site", "SITE", FIELD_INTEGER},
	{"age", "AGE", FIELD_TOTAL},
	{"assoc", "ASSOC", FIELD_TOTAL},
	{"fairshare", "FAIRSHARE", FIELD_TOTAL},
	{"job_size", "JOBSIZE", FIELD_TOTAL},
	{"partition_factor", "PARTITION", FIELD_TOTAL},
	{"qos", "QOS", FIELD_TOTAL},
	{"nice", "NICE", FIELD_INTEGER},
	{"tres", "TRES", FIELD_TEXT},
	{"qos_name", "QOSNAME", FIELD_NAME, ""},
};

enum
{
	COLUMN_OF_SACCT = SPRIO_FIELDS
};

/* PARTITION heads two columns: as a rule first the name, then the term. */
static const char *const columns[] = {
	"JOBID",	 "PARTITION",	"PRIORITY",
	"SITE",		 "AGE",			"ASSOC",
	"FAIRSHARE", "JOBSIZE",		"PARTITION|PARTITION_PRIO",
	"QOS",		 "NICE",		"TRES",
	"QOSNAME",	 SACCT_COLUMNS, "USER",
	"ACCOUNT",	 NULL,
};

static bool
accepts_sprio(const bool *present)
{
	return present[SPRIO_JOB_ID] && !present[COLUMN_OF_SACCT] &&
		   (present[SPRIO_SITE] || present[SPRIO_AGE] || present[SPRIO_ASSOC] ||
			present[SPRIO_FAIRSHARE] || present[SPRIO_JOB_SIZE]);
}

static bool
is_figure(const char *text)
{
	return text && text[0] && text[strspn(text, "0123456789.,' ")] == '\0';
}

static double
figure_in(const TableRow *row, int column)
{
	return row->cells[column] ? strtod(row->cells[column], NULL) : 0;
}

/* Each term is rounded by itself, so the sum may be off by one for each. */
static bool
adds_up_with_partition(const TableRow *row)
{
	double sum = figure_in(row, SPRIO_PARTITION) - figure_in(row, SPRIO_NICE);

	for (int i = SPRIO_SITE; i <= SPRIO_QOS; i++)
		sum += figure_in(row, i);
	return fabs(sum - figure_in(row, SPRIO_PRIORITY)) <= SPRIO_QOS - SPRIO_SITE;
}

/*
 * A lone PARTITION of numbers is the term. But a partition may be called 2080: a number is a name
 * if it stands where sprio prints names, before the priority, and is not part of that sum.
 */
static bool
first_partition_is_term(const TableRow *row)
{
	const char *second = table_value(row, SPRIO_PARTITION_FACTOR);

	if (!is_figure(row->cells[SPRIO_PARTITION]))
		return false;
	if (second)
		return !is_figure(second);
	for (int i = SPRIO_PRIORITY; i <= SPRIO_JOB_SIZE; i++)
		if (row->cells[i] && row->position[i] < row->position[SPRIO_PARTITION])
			return true;
	return row->cells[SPRIO_PRIORITY] == NULL || adds_up_with_partition(row);
}

static void
read_sprio(Input *input, const TableRow *row)
{
	const char *priority = table_value(row, SPRIO_PRIORITY);
	const char *texts[SPRIO_FIELDS];

	if (priority && strncmp(priority, "0.", 2) == 0)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("sprio printed unweighted factors: PRIORITY is %s", priority),
				errhint("Run it without -n, and with capital letters in -o."));
	memcpy(texts, row->cells, sizeof(texts));
	if (first_partition_is_term(row))
	{
		texts[SPRIO_PARTITION_FACTOR] = texts[SPRIO_PARTITION];
		texts[SPRIO_PARTITION] = row->cells[SPRIO_PARTITION_FACTOR];
	}
	report_add(input, sprio_fields, SPRIO_FIELDS, texts);
}

const Reader sprio_reader = {
	.name = "sprio",
	.lenient = true,
	.one_cluster = true,
	.columns = columns,
	.accepts_header = accepts_sprio,
	.row = read_sprio,
};
