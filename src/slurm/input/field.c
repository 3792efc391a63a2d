/*
 * field.c
 *	  One value of an export, checked and brought into a single spelling.
 */
#include "postgres.h"

#include <math.h>

#include "common/hashfn.h"
#include "common/shortest_dec.h"
#include "utils/timestamp.h"

#include "core/tres.h"
#include "policy/duration.h"
#include "slurm/input/field.h"
#include "slurm/input/grouping.h"
#include "slurm/input/no_value.h"
#include "slurm/input/times.h"

/* Slurm's files and database hold the number. */
#define PARENT_WORDS "parent|2147483647"

/* Unlike hash_text(), this must never change: digests are stored with each snapshot. */
static uint64
digest_text(const char *text, uint64 seed)
{
	return hash_bytes_extended((const unsigned char *) text, (int) strlen(text), seed);
}

uint64
hash_fields(uint64 hash, const Field *fields, const char *const *values, int count)
{
	uint64 sum = 0;

	for (int i = 0; i < count; i++)
		if (values[i])
			sum += digest_text(values[i], digest_text(fields[i].name, hash));
	return sum;
}

void
replace_value(MemoryContext context, const char **value, const char *text)
{
	const char *old = *value;

	*value = text ? MemoryContextStrdup(context, text) : NULL;
	if (old)
		pfree(unconstify(char *, old));
}

const char *
json_number_text(const Json *json, const char *path)
{
	double number = json_number(json, path);
	const Json *value = json_find(json, path);

	if (!isnan(number))
		return double_to_shortest_decimal(number);
	/* A word in place of the number is for field_read() to judge. */
	return value ? value->text : NULL;
}

static bool
is_number(FieldKind kind)
{
	return kind >= FIELD_COUNT && kind <= FIELD_RATIO;
}

/* A spreadsheet may write a decimal comma. */
static bool
parse_number(const char *text, double *number)
{
	const char *comma = strchr(text, ',');
	char *rest;

	if (comma)
	{
		char *copy = pstrdup(text);

		copy[comma - text] = '.';
		text = copy;
	}
	*number = strtod(text, &rest);
	return rest != text && *rest == '\0' && !isnan(*number);
}

/* These return what is wrong, or NULL. */
static const char *
check_thousands(FieldKind kind, const char **text)
{
	const char *mark = *text + strspn(*text, "-0123456789");

	if (kind <= FIELD_TOTAL)
		return ungroup_number(text);
	/* Slurm itself prints fractions such as 1.234. */
	return looks_grouped(*text) && !(*mark == '.' && mark[4] == '\0') ? AMBIGUOUS_GROUPING : NULL;
}

static const char *
read_whole(FieldKind kind, const char *text, const char **value)
{
	double number;

	if (kind == FIELD_SHARES
			? key_is_one_of(text, PARENT_WORDS)
			: key_is_one_of(text, "-1|UNLIMITED|INFINITE|Infinity|NONE") && kind == FIELD_COUNT)
		return NULL;
	if (!parse_number(text, &number) || number != floor(number))
		return kind == FIELD_SHARES ? "it is neither a whole number nor \"parent\""
									: "it is not a whole number";
	if (number < 0 && kind != FIELD_INTEGER)
		return "it is negative";
	if (fabs(number) > PG_UINT32_MAX)
		return "it is above 4294967295";
	if (kind != FIELD_COUNT || number < NO_VALUE_32)
		*value = psprintf(INT64_FORMAT, (int64) number);
	return NULL;
}

static const char *
read_real(FieldKind kind, const char *text, const char **value)
{
	double number;

	if (!parse_number(text, &number) || (isinf(number) && kind != FIELD_RATIO))
		return "it is not a number";
	if (number < 0)
		return "it is negative";
	*value = double_to_shortest_decimal(number);
	return NULL;
}

static const char *
read_duration(const char *text, const char **value)
{
	double seconds;

	if (!duration_parse(text, (int) strlen(text), &seconds))
		return "it is not a length of time";
	if (seconds >= 0)
		*value = psprintf("%.0f", seconds);
	return NULL;
}

static const char *
read_time(Input *input, const char *text, const char **value)
{
	TimeReading time;

	if (!time_parse(input, NULL, text, &time))
		return "it is not a time";
	if (time.earlier != NO_TIME)
		*value = pstrdup(timestamptz_to_str(time.earlier));
	return NULL;
}

static const char *
read_value(Input *input, FieldKind kind, const char *text, const char **value)
{
	int length = (int) strlen(text);
	const char *problem = is_number(kind) ? check_thousands(kind, &text) : NULL;
	TresList list;

	if (problem)
		return problem;
	switch (kind)
	{
		case FIELD_COUNT:
		case FIELD_INTEGER:
		case FIELD_SHARES:
			return read_whole(kind, text, value);
		case FIELD_TOTAL:
		case FIELD_AMOUNT:
		case FIELD_RATIO:
			return read_real(kind, text, value);
		case FIELD_DURATION:
			return read_duration(text, value);
		case FIELD_TIME:
			return read_time(input, text, value);
		default:
			break;
	}

	*value = pstrdup(text);
	if (kind == FIELD_NAME && length > FIELD_MAX_NAME)
		return "it is longer than " CppAsString2(FIELD_MAX_NAME) " bytes";
	if (kind == FIELD_NAME || kind == FIELD_TEXT)
		return NULL;
	return tres_try_parse(text, length,
						  kind == FIELD_TRES		  ? TRES_COUNTS
						  : kind == FIELD_TRES_LIMITS ? TRES_LIMITS
													  : TRES_BILLING_WEIGHTS,
						  &list);
}

bool
field_read(Input *input, const Field *field, const char *text, const char **value)
{
	const char *problem;

	*value = field->initial;
	if (text == NULL || text[0] == '\0' || strcmp(text, "(null)") == 0 ||
		(strcmp(text, "N/A") == 0 && !(is_number(field->kind) && field->initial)))
		return true;

	*value = NULL;
	problem = read_value(input, field->kind, text, value);
	if (problem)
		input_reject(input, "invalid %.*s \"%.200s\": %s", (int) strcspn(field->keys, "|"),
					 field->keys, text, problem);
	return problem == NULL;
}
