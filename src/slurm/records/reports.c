/*
 * reports.c
 *	  What the readers of squeue and sprio have in common.
 */
#include "postgres.h"

#include <ctype.h>

#include "slurm/records/reports.h"

void
report_add(Input *input, const Field *fields, int count, const char *const *texts)
{
	Report *report = input->records;
	const char *values[REPORT_MAX_FIELDS];

	if (texts[0] == NULL || !isdigit((unsigned char) texts[0][0]) || strpbrk(texts[0], ". "))
	{
		input_reject(input, "invalid JOBID \"%s\"", texts[0] ? texts[0] : "");
		return;
	}
	for (int i = 0; i < count; i++)
		if (!field_read(input, &fields[i], texts[i], &values[i]))
			return;
	report->add(report, values);
}
