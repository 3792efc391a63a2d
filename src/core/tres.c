/*
 * tres.c
 *	  Lists of trackable resources, such as "cpu=4,mem=16G,gres/gpu=1".
 */
#include "postgres.h"

#include <ctype.h>
#include <math.h>

#include "core/tres.h"

static bool
starts_with(const Tres *tres, const char *prefix, int length)
{
	return tres->length >= length && pg_strncasecmp(tres->name, prefix, length) == 0;
}

bool
tres_is(const Tres *tres, const char *name)
{
	return tres->length == (int) strlen(name) && starts_with(tres, name, tres->length);
}

bool
tres_is_type_of(const Tres *tres, const char *name, int length)
{
	return tres->length > length && tres->name[length] == ':' && starts_with(tres, name, length);
}

const Tres *
tres_find(const TresList *list, const char *name, int length)
{
	for (int i = 0; i < list->count; i++)
		if (list->items[i].length == length && starts_with(&list->items[i], name, length))
			return &list->items[i];
	return NULL;
}

double
tres_count(const TresList *list, const char *name)
{
	int length = (int) strlen(name);
	const Tres *exact = tres_find(list, name, length);
	double sum = 0;

	if (exact)
		return exact->value;
	for (int i = 0; i < list->count; i++)
		if (tres_is_type_of(&list->items[i], name, length))
			sum += list->items[i].value;
	return sum;
}

static void
trim(const char **start, const char **end)
{
	while (*start < *end && isspace((unsigned char) **start))
		(*start)++;
	while (*start < *end && isspace((unsigned char) (*end)[-1]))
		(*end)--;
}

static bool
parse_number(const char *start, const char *end, double *value)
{
	char digits[40];
	char *rest;
	uint64 whole = 0;
	const char *p = start;

	if (start == end || end - start >= (int) sizeof(digits))
		return false;

	/* Nearly every count is a short integer, and strtod would dominate a load. */
	while (p < end && p - start < 15 && *p >= '0' && *p <= '9')
		whole = whole * 10 + (*p++ - '0');
	*value = (double) whole;
	if (p == end)
		return true;

	memcpy(digits, start, end - start);
	digits[end - start] = '\0';
	*value = strtod(digits, &rest);
	return rest == digits + (end - start) && isfinite(*value);
}

/* Memory and burst buffers are counted in MiB, everything else in ones. */
static const char *
parse_value(Tres *tres, const char *start, const char *end, TresKind kind)
{
	static const char suffixes[] = "KMGTP";
	const char *unit = end;
	const char *suffix;

	while (unit > start && unit[-1] > '9')
		unit--;
	suffix = unit < end ? memchr(suffixes, pg_ascii_toupper(*unit), strlen(suffixes)) : NULL;

	/* In a weight, Slurm reads only the unit's first letter: 0.25GB and 0.25GiB are 0.25G. */
	if (end - unit > 1 && kind != TRES_BILLING_WEIGHTS && kind != TRES_PRIORITY_WEIGHTS)
		suffix = NULL;
	if (!parse_number(start, suffix ? unit : end, &tres->value))
		return "a value is not a number";
	if (suffix)
	{
		bool in_mib = tres_is(tres, "mem") || starts_with(tres, "bb/", 3);
		int exponent = 10 * ((int) (suffix - suffixes) + (in_mib ? -1 : 1));
		bool is_weight = kind == TRES_BILLING_WEIGHTS || kind == TRES_PRIORITY_WEIGHTS;

		tres->value = ldexp(tres->value, is_weight ? -exponent : exponent);
	}

	/* Slurm prints -2, or 2^64 - 2, for an energy count that it does not know. */
	if (kind == TRES_COUNTS && (tres->value < 0 || tres->value > TRES_MAX_VALUE) &&
		tres_is(tres, "energy"))
		tres->value = 0;
	if (tres->value < 0 && kind != TRES_PRIORITY_WEIGHTS &&
		!(kind == TRES_LIMITS && tres->value == -1))
		return "a value is negative";
	return fabs(tres->value) > TRES_MAX_VALUE ? "a value is above 1e18" : NULL;
}

static const char *
parse_entry(const char *start, const char *end, TresKind kind, TresList *list)
{
	const char *name_end = memchr(start, '=', end - start);
	const char *value;
	const char *problem;
	const Tres *earlier;
	Tres tres;

	if (name_end == NULL || name_end == start)
		return "an entry is not of the form name=value";
	value = name_end + 1;
	trim(&start, &name_end);
	trim(&value, &end);
	if (name_end - start > TRES_MAX_NAME)
		return "a name is longer than " CppAsString2(TRES_MAX_NAME) " bytes";

	tres.name = start;
	tres.length = (int) (name_end - start);
	problem = parse_value(&tres, value, end, kind);
	if (problem)
		return problem;

	earlier = tres_find(list, tres.name, tres.length);
	if (earlier == NULL && list->count == TRES_MAX)
		return "it has more than " CppAsString2(TRES_MAX) " entries";
	list->items[earlier ? earlier - list->items : list->count++] = tres;
	return NULL;
}

const char *
tres_try_parse(const char *text, int length, TresKind kind, TresList *list)
{
	const char *end = text + length;

	list->count = 0;
	while (text < end)
	{
		const char *comma = memchr(text, ',', end - text);
		const char *entry_end = comma ? comma : end;
		const char *problem;

		trim(&text, &entry_end);
		problem = text < entry_end ? parse_entry(text, entry_end, kind, list) : NULL;
		if (problem)
			return problem;
		text = comma ? comma + 1 : end;
	}
	return NULL;
}

void
tres_parse(const char *text, TresKind kind, TresList *list)
{
	const char *problem =
		tres_try_parse(text ? text : "", text ? (int) strlen(text) : 0, kind, list);

	if (problem)
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("invalid TRES list \"%s\": %s", text, problem),
				errhint("Write it as Slurm does, for example %s.",
						kind == TRES_BILLING_WEIGHTS ? "CPU=1,Mem=0.25G,GRES/gpu=8"
													 : "cpu=4,mem=16G,gres/gpu=1"));
}

bool
tres_is_site_defined(const Tres *tres)
{
	static const char *const kinds[] = {"gres/", "license/", "bb/", "fs/", "ic/"};

	for (size_t i = 0; i < lengthof(kinds); i++)
		if (starts_with(tres, kinds[i], (int) strlen(kinds[i])))
			return true;
	return false;
}

static bool
is_built_in(const Tres *tres)
{
	static const char *const names[] = {"cpu", "mem", "node", "billing", "energy", "vmem", "pages"};

	for (size_t i = 0; i < lengthof(names); i++)
		if (tres_is(tres, names[i]))
			return true;
	return false;
}

void
tres_parse_typed(const char *text, TresKind kind, TresList *list)
{
	tres_parse(text, kind, list);
	for (const Tres *tres = list->items; tres < list->items + list->count; tres++)
		if (!is_built_in(tres) && !tres_is_site_defined(tres))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("unknown TRES \"%.*s\"", tres->length, tres->name),
					errhint("Slurm's names are like CPU, Mem, Node, GRES/gpu and License/matlab."));
}
