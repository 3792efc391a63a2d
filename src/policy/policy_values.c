/*
 * policy_values.c
 *	  The meaning of the values of slurm.conf and sacctmgr.
 */
#include "postgres.h"

#include <math.h>

#include "lib/stringinfo.h"

#include "base/did_you_mean.h"
#include "core/tres.h"
#include "policy/conf_syntax.h"
#include "policy/duration.h"
#include "policy/policy_keys.h"
#include "base/key_names.h"

#define LONGEST_CALC_PERIOD SECS_PER_DAY
#define MOST_WORDS 256 /* in a list of flags or parameters */

/* Slurm turns UNLIMITED minutes, which is -1, into unsigned 32-bit seconds: 136 years. */
#define UNLIMITED_SECONDS ((double) PG_UINT32_MAX + 1 - SECS_PER_MINUTE)

typedef struct Keyword
{
	const char *word;
	uint32 value;
} Keyword;

static const Keyword priority_flags[] = {
	{"NO_FAIR_TREE", FLAG_NO_FAIR_TREE},
	{"DEPTH_OBLIVIOUS", FLAG_DEPTH_OBLIVIOUS},
	{"MAX_TRES", FLAG_MAX_TRES},
	{"MAX_TRES_GRES", FLAG_MAX_TRES_GRES},
	{"ACCRUE_ALWAYS", FLAG_ACCRUE_ALWAYS},
	{"CALCULATE_RUNNING", FLAG_CALCULATE_RUNNING},
	{"INCR_ONLY", FLAG_INCR_ONLY},
	{"SMALL_RELATIVE_TO_TIME", FLAG_SMALL_RELATIVE_TO_TIME},
	{"NO_NORMAL_ASSOC", FLAG_NO_NORMAL_ASSOC},
	{"NO_NORMAL_PART", FLAG_NO_NORMAL_PART},
	{"NO_NORMAL_QOS", FLAG_NO_NORMAL_QOS},
	{"NO_NORMAL_TRES", FLAG_NO_NORMAL_TRES},
	{"NO_NORMAL_ALL",
	 FLAG_NO_NORMAL_ASSOC | FLAG_NO_NORMAL_PART | FLAG_NO_NORMAL_QOS | FLAG_NO_NORMAL_TRES},
	{"FAIR_TREE", 0},
	{NULL}};
static const Keyword enforce_flags[] = {{"limits", ENFORCE_LIMITS},
										{"safe", ENFORCE_SAFE},
										{"all", ENFORCE_LIMITS | ENFORCE_SAFE},
										{"2", ENFORCE_LIMITS},
										{"associations"},
										{"nojobs"},
										{"nosteps"},
										{"qos"},
										{"wckeys"},
										{"none"},
										{"0"},
										{"1"},
										{NULL}};
static const Keyword qos_flags[] = {{"NoDecay", QOS_NO_DECAY},
									{"OverPartQOS", QOS_OVER_PART_QOS},
									{"UsageFactorSafe", QOS_USAGE_FACTOR_SAFE},
									{"DenyOnLimit"},
									{"EnforceUsageThreshold"},
									{"NoReserve"},
									{"PartitionMaxNodes", QOS_PARTITION_MAX_NODES},
									{"PartitionMinNodes", QOS_PARTITION_MIN_NODES},
									{"PartitionTimeLimit", QOS_PARTITION_TIME_LIMIT},
									{"Relative", QOS_RELATIVE},
									{"RequiresReservation"},
									{NULL}};
static const Keyword yes_no[] = {{"yes", true}, {"no"},		 {"true", true},
								 {"false"},		{"1", true}, {"0"},
								 {"up", true},	{"down"},	 {NULL}};
static const Keyword priority_types[] = {
	{"priority/multifactor", true}, {"priority/basic"}, {NULL}};
static const Keyword scheduler_types[] = {{"sched/builtin", true}, {"sched/backfill"}, {NULL}};
static const Keyword reset_periods[] = {{"NONE", RESET_NONE},		{"NOW", RESET_NOW},
										{"DAILY", RESET_DAILY},		{"WEEKLY", RESET_WEEKLY},
										{"MONTHLY", RESET_MONTHLY}, {"QUARTERLY", RESET_QUARTERLY},
										{"YEARLY", RESET_YEARLY},	{NULL}};

static void
refuse(const Change *change, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for %s: \"%s\"", change->key->name, change->value),
			errhint("%s", hint));
}

static bool
is_unset(const char *value)
{
	return *value == '\0' || strcmp(value, "(null)") == 0 || strcmp(value, "N/A") == 0;
}

static uint32
parse_keyword(const Change *change, const Keyword *keywords, const char *word, bool strict)
{
	List *known = NIL;

	for (const Keyword *keyword = keywords; keyword->word; keyword++)
		if (pg_strcasecmp(keyword->word, word) == 0)
			return keyword->value;
	if (!strict)
		return 0;
	for (; keywords->word; keywords++)
		known = lappend(known, unconstify(char *, keywords->word));
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for %s: \"%s\"", change->key->name, word),
			errhint_nearest(word, known));
}

/* A later Slurm may export flags that we do not know, but in a what-if they are typing errors. */
static uint32
edit_flags(const Change *change, const Keyword *keywords, uint32 old)
{
	uint32 flags = 0;
	ListCell *word;

	foreach(word, split_words(change->value))
		flags |= parse_keyword(change, keywords, lfirst(word),
							   change->origin != ORIGIN_STORED && !is_unset(lfirst(word)));
	return change->op == '+' ? old | flags : change->op == '-' ? old & ~flags : flags;
}

/* The items of the list "old" that "added" does not name, and then "added". */
static const char *
merge_tres(const char *old, const char *added, TresKind kind)
{
	char *merged = palloc(strlen(old) + strlen(added) + 2);
	char *end = merged;
	TresList replaced;
	TresList item;

	tres_parse(added, kind, &replaced);
	for (int length; *(old += strspn(old, ",")) != '\0'; old += length)
	{
		length = (int) strcspn(old, ",");
		if (tres_try_parse(old, length, kind, &item) == NULL && item.count == 1 &&
			tres_find(&replaced, item.items[0].name, item.items[0].length))
			continue;
		end = stpcpy((char *) memcpy(end, old, length) + length, ",");
	}
	stpcpy(end, added);
	return merged;
}

/* As in sacctmgr, setting a limit on one TRES leaves those on the others. */
static const char *
edit_tres(const Change *change, TresKind kind, const char *old)
{
	const char *value = is_unset(change->value) ? NULL : change->value;
	bool is_typed = change->origin != ORIGIN_STORED;
	TresList list;

	if (value == NULL)
		return change->op == '=' ? NULL : old;
	if (change->op == '-')
	{
		StringInfoData cleared;
		ListCell *word;

		initStringInfo(&cleared);
		foreach(word, split_words(value))
			appendStringInfo(&cleared, "%s%.*s=%d", cleared.len > 0 ? "," : "",
							 (int) strcspn(lfirst(word), "="), (char *) lfirst(word),
							 kind == TRES_LIMITS ? -1 : 0);
		value = cleared.data;
	}
	else if (is_typed)
		tres_parse_typed(value, kind, &list);
	if (old && (change->op != '=' || (kind == TRES_LIMITS && is_typed)))
		value = merge_tres(old, value, kind);
	tres_parse(value, kind, &list);
	return value;
}

static bool
have_same_name(const char *word, const char *other)
{
	size_t length = strcspn(word, "=");

	return strcspn(other, "=") == length && pg_strncasecmp(word, other, length) == 0;
}

/* To take one NO_NORMAL_ flag from all of them, they must be listed singly. */
static List *
split_flags(const Change *change, const char *text)
{
	List *words = NIL;
	ListCell *word;

	foreach(word, split_words(text))
		if (change->op == '-' && pg_strcasecmp(lfirst(word), "NO_NORMAL_ALL") == 0)
			words = list_concat(words, list_make4("NO_NORMAL_ASSOC", "NO_NORMAL_PART",
												  "NO_NORMAL_QOS", "NO_NORMAL_TRES"));
		else
			words = lappend(words, lfirst(word));
	return words;
}

/* For flags, and for parameters such as bf_window=4320, which replace those of the same name. */
static const char *
edit_words(const Change *change, const char *old)
{
	List *given;
	List *words;
	StringInfoData text;
	ListCell *cell;

	if (change->op == '=')
		return is_unset(change->value) ? NULL : change->value;
	given = split_flags(change, change->value);
	words = list_concat(split_flags(change, old && !is_unset(old) ? old : ""), given);
	if (list_length(words) > MOST_WORDS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("%s can have at most %d items", change->key->name, MOST_WORDS));
	initStringInfo(&text);
	foreach(cell, words)
	{
		int i = foreach_current_index(cell);
		bool stays = change->op == '+' || i < list_length(words) - list_length(given);

		while (stays && ++i < list_length(words))
			stays = !have_same_name(lfirst(cell), list_nth(words, i));
		if (stays)
			appendStringInfo(&text, "%s%s", text.len > 0 ? "," : "", (char *) lfirst(cell));
	}
	return text.len > 0 ? text.data : NULL;
}

static const char *
edit_hosts(const Change *change, const char *old)
{
	if (change->op == '-')
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("-= does not apply to %s", change->key->name),
				errhint("List the nodes that remain."));
	if (is_unset(change->value))
		return change->op == '=' ? NULL : old;
	return change->op == '+' && old ? psprintf("%s,%s", old, change->value) : change->value;
}

static double
parse_number(const Change *change, double least, double most, bool whole)
{
	char *end;
	double number = strtod(change->value, &end);

	if (end == change->value || *end || !(number >= least && number <= most) ||
		(whole && number != floor(number)))
		refuse(change,
			   psprintf("Give a %snumber from %.0f to %.0f%s.", whole ? "whole " : "", least, most,
						change->key->syntax == SYNTAX_SHARES ? ", or \"parent\"" : ""));
	return number;
}

/* slurm.conf has more ways than sacctmgr to write a whole number. */
static int64
parse_count(const Change *change, int least)
{
	Subject subject = change->key->subject;
	double count;

	if (subject != SUBJECT_QOS && subject != SUBJECT_ASSOCIATION &&
		conf_parse_count(change->value, &count) && count >= least && count <= PG_UINT32_MAX)
		return (int64) count;
	return (int64) parse_number(change, least, PG_UINT32_MAX, true);
}

/* Slurm keeps these in minutes, rounded up. */
static Seconds
parse_duration(const Change *change)
{
	double seconds;

	if (change->key->syntax == SYNTAX_TIME_LIMIT && strcmp(change->value, "-1") == 0)
		return SECONDS_MAX;
	if (!duration_parse(change->value, (int) strlen(change->value), &seconds) ||
		(seconds == DURATION_UNSET && change->key->syntax != SYNTAX_TIME_LIMIT))
		refuse(change,
			   "Give minutes, hours:minutes:seconds or days-hours, such as 30, 12:00:00 or 14-0.");
	if (seconds == DURATION_UNLIMITED && change->key->syntax != SYNTAX_TIME_LIMIT)
		seconds = UNLIMITED_SECONDS;
	if (change->key->syntax == SYNTAX_CALC_PERIOD && seconds > LONGEST_CALC_PERIOD)
		refuse(change, "It can be one day at most.");
	return seconds < 0 ? SECONDS_MAX : (Seconds) ceil(seconds / SECS_PER_MINUTE) * SECS_PER_MINUTE;
}

/* Gives a number of jobs, nodes or minutes; NULL for no limit. */
static const char *
parse_limit(const Change *change)
{
	const char *value = change->value;

	if (is_unset(value) || key_is_one_of(value, "-1|UNLIMITED|INFINITE"))
		return NULL;
	return psprintf(INT64_FORMAT, change->key->syntax == SYNTAX_LIMIT_DURATION
									  ? parse_duration(change) / SECS_PER_MINUTE
									  : parse_count(change, -1));
}

static int64
parse_shares(const Change *change)
{
	int64 shares =
		pg_strcasecmp(change->value, "parent") == 0 ? SHARES_PARENT : parse_count(change, 0);

	return shares == SHARES_PARENT_IN_SLURM ? SHARES_PARENT : shares;
}

static int
parse_version(const char *text)
{
	char *rest;
	long year = strtol(text, &rest, 10);

	return *rest == '.' ? (int) (year % 100 * 100 + strtol(rest + 1, NULL, 10) % 100) : 0;
}

void
change_apply(const Change *change, void *target)
{
	void *field = (char *) target + change->key->offset;
	int64 *number = field;
	uint32 *flags = field;
	const char **string = field;
	const char *value = change->value;

	if (change->op != '=' && change->key->syntax < SYNTAX_FIRST_LIST)
		ereport(
			ERROR, errcode(ERRCODE_SYNTAX_ERROR),
			errmsg("%s is not a list, so %c= does not apply to it", change->key->name, change->op));

	switch (change->key->syntax)
	{
		case SYNTAX_DURATION:
		case SYNTAX_CALC_PERIOD:
		case SYNTAX_TIME_LIMIT:
			*number = parse_duration(change);
			break;
		case SYNTAX_UNIX_TIME:
		case SYNTAX_COUNT:
			*number = parse_count(change, 0);
			break;
		case SYNTAX_DAMPENING:
			*number = parse_count(change, 1);
			break;
		case SYNTAX_INHERITED_COUNT:
			*number = parse_count(change, -1);
			break;
		case SYNTAX_LIMIT_NUMBER:
		case SYNTAX_LIMIT_DURATION:
			*string = parse_limit(change);
			break;
		case SYNTAX_SHARES:
			*number = parse_shares(change);
			break;
		case SYNTAX_LIMIT_FACTOR:
			*(double *) field = fmax(0, parse_number(change, -1, TRES_MAX_VALUE, false));
			break;
		case SYNTAX_FACTOR:
			*(double *) field = parse_number(change, 0, TRES_MAX_VALUE, false);
			break;
		case SYNTAX_YES_NO:
			*(bool *) field = parse_keyword(change, yes_no, value, true);
			break;
		case SYNTAX_PRIORITY_TYPE:
			*(bool *) field = parse_keyword(change, priority_types, value, true);
			break;
		case SYNTAX_SCHEDULER_TYPE:
			*(bool *) field =
				parse_keyword(change, scheduler_types, value, change->origin != ORIGIN_STORED);
			break;
		case SYNTAX_RESET_PERIOD:
			*(ResetPeriod *) field = parse_keyword(change, reset_periods, value, true);
			break;
		case SYNTAX_VERSION:
			*(int *) field = parse_version(value);
			break;
		case SYNTAX_NAME:
			*string = is_unset(value) ? NULL : value;
			break;
		case SYNTAX_TOTAL_TRES:
			*string = edit_tres(change, TRES_COUNTS, *string);
			break;
		case SYNTAX_PRIORITY_FLAGS:
			*flags = edit_flags(change, priority_flags, *flags);
			break;
		case SYNTAX_ENFORCE_FLAGS:
			*flags = edit_flags(change, enforce_flags, *flags);
			if (*flags & ENFORCE_SAFE)
				*flags |= ENFORCE_LIMITS;
			break;
		case SYNTAX_QOS_FLAGS:
			*flags = edit_flags(change, qos_flags, *flags);
			break;
		case SYNTAX_BILLING_WEIGHTS:
			*string = edit_tres(change, TRES_BILLING_WEIGHTS, *string);
			break;
		case SYNTAX_TRES_WEIGHTS:
			*string = edit_tres(change, TRES_PRIORITY_WEIGHTS, *string);
			break;
		case SYNTAX_LIMIT_LIST:
			*string = edit_tres(change, TRES_LIMITS, *string);
			break;
		case SYNTAX_PARAMETERS:
			*string = edit_words(change, *string);
			break;
		case SYNTAX_HOST_LIST:
			*string = edit_hosts(change, *string);
			break;
	}
}

const char *
change_apply_to_text(const Change *change, const char *old)
{
	if (old && is_unset(old))
		old = NULL;
	switch (change->key->syntax)
	{
		case SYNTAX_BILLING_WEIGHTS:
			return edit_tres(change, TRES_BILLING_WEIGHTS, old);
		case SYNTAX_TRES_WEIGHTS:
			return edit_tres(change, TRES_PRIORITY_WEIGHTS, old);
		case SYNTAX_LIMIT_LIST:
			return edit_tres(change, TRES_LIMITS, old);
		case SYNTAX_HOST_LIST:
			return edit_hosts(change, old);
		default:
			return edit_words(change, old);
	}
}
