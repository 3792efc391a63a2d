/*
 * sprio.c
 *	  The table of sprio.
 */
#include "postgres.h"

#include <ctype.h>

#include "slurm/records/reports.h"

const Field sprio_fields[SPRIO_FIELDS] = {
	{"job_id", "JOBID", FIELD_NAME},
	{"partition", "PARTITION", FIELD_NAME, ""},
	{"priority", "PRIORITY", FIELD_INTEGER},
	{"site", "SITE", FIELD_INTEGER},
	{"age", "AGE", FIELD_AMOUNT},
	{"assoc", "ASSOC", FIELD_AMOUNT},
	{"fairshare", "FAIRSHARE", FIELD_AMOUNT},
	{"job_size", "JOBSIZE", FIELD_AMOUNT},
	{"partition_factor", "PARTITION", FIELD_AMOUNT},
	{"qos", "QOS", FIELD_AMOUNT},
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

static void
read_sprio(Input *input, const TableRow *row)
{
	const char *priority = table_value(row, SPRIO_PRIORITY);
	const char *second = table_value(row, SPRIO_PARTITION_FACTOR);
	const char *texts[SPRIO_FIELDS];

	if (priority && strncmp(priority, "0.", 2) == 0)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("sprio printed unweighted factors: PRIORITY is %s", priority),
				errhint("Run it without -n, and with capital letters in -o."));
	memcpy(texts, row->cells, sizeof(texts));
	if (second && isalpha((unsigned char) second[0]))
	{
		texts[SPRIO_PARTITION_FACTOR] = texts[SPRIO_PARTITION];
		texts[SPRIO_PARTITION] = second;
	}
	report_add(input, sprio_fields, SPRIO_FIELDS, texts);
}

const Reader sprio_reader = {
	.name = "sprio",
	.lenient = true,
	.columns = columns,
	.accepts_header = accepts_sprio,
	.row = read_sprio,
};
