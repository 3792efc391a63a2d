/*
 * sacct_values.c
 *	  How sacct spells job ids, counts and memory.
 */
#include "postgres.h"

#include <ctype.h>
#include <math.h>

#include "base/digits.h"
#include "core/tres.h"
#include "slurm/formats/sacct_values.h"

#define MEM_PER_CPU 2147483648.0 /* a flag that old releases let into ReqMem's number */

char *
sacct_end_of_id(char *id)
{
	char *p = id + strspn(id, DIGITS);

	if (p == id)
		return NULL;
	if (p[0] == '_' && p[1] == '[')
		return p + 2 + strspn(p + 2, DIGITS ",-%:.]");
	if ((p[0] == '_' || p[0] == '+') && isdigit((unsigned char) p[1]))
		p += 1 + strspn(p + 1, DIGITS);
	return p;
}

static double
parse_count(const char *text, int length)
{
	TresList list;
	char entry[48];

	if (length > 40 ||
		tres_try_parse(entry, snprintf(entry, sizeof(entry), "n=%.*s", length, text), TRES_COUNTS,
					   &list) ||
		list.count != 1)
		return NAN;
	return list.items[0].value;
}

double
sacct_count(const char *text)
{
	return text ? parse_count(text, (int) strlen(text)) : NAN;
}

/* ReqMem in MiB. Before 21.08 it ended in c or n, for each CPU or each node. */
static double
requested_memory(const char *text, double cpus, double nodes)
{
	int length = text ? (int) strlen(text) : 0;
	bool per_cpu = length > 0 && text[length - 1] == 'c';
	bool per_node = length > 0 && text[length - 1] == 'n';
	double mib;

	length -= per_cpu || per_node;
	if (length == 0)
		return NAN;
	mib = parse_count(text, length) / (isdigit((unsigned char) text[length - 1]) ? 1 : 1024 * 1024);
	if (mib >= MEM_PER_CPU)
		return (mib - MEM_PER_CPU) * cpus;
	return mib * (per_cpu ? cpus : per_node ? (nodes > 0 ? nodes : 1) : 1);
}

const char *
sacct_tres_from_counts(double cpus, double nodes, const char *req_mem)
{
	double memory = requested_memory(req_mem, cpus, nodes);

	if (!(cpus > 0))
		return NULL;
	return psprintf("cpu=%.0f%s%s", cpus, memory > 0 ? psprintf(",mem=%.15gM", memory) : "",
					nodes > 0 ? psprintf(",node=%.0f", nodes) : "");
}
