/*
 * settings.c
 *	  The settings that we keep, in one spelling whether slurm.conf or scontrol gave them.
 */
#include "postgres.h"

#include <math.h>

#include "datatype/timestamp.h"
#include "lib/stringinfo.h"
#include "utils/formatting.h"

#include "policy/conf_syntax.h"
#include "policy/duration.h"
#include "policy/policy_keys.h"
#include "slurm/records/settings.h"

#define FIRST_SCHEDULER_SETTING "SchedulerType"
#define NO_NORMAL "NO_NORMAL_"
#define MINUTES_PER_DAY (HOURS_PER_DAY * MINS_PER_HOUR)

typedef const char *(*Spelling)(const char *text);

/* A word of a list, and the words that Slurm takes it to imply. */
typedef struct Implication
{
	const char *word;
	const char *stands_for;
} Implication;

static const char *
upper_case(const char *text)
{
	return asc_toupper(text, strlen(text));
}

static const char *
lower_case(const char *text)
{
	return asc_tolower(text, strlen(text));
}

const char *
spell_count(const char *text)
{
	double count;

	return conf_parse_count(text, &count) ? psprintf("%.0f", count) : text;
}

const char *
spell_over_time_limit(const char *text)
{
	double minutes;

	/* scontrol prints the cluster's as "10 min". */
	if (!conf_parse_count(pnstrdup(text, strcspn(text, " ")), &minutes))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid value for OverTimeLimit: \"%.200s\"", text),
				errhint("Give a number of minutes, or UNLIMITED."));
	return minutes >= PG_UINT16_MAX ? "UNLIMITED" : psprintf("%.0f", minutes);
}

const char *
spell_yes_or_no(const char *text)
{
	return key_is_one_of(text, "YES|TRUE|UP|1")		? "YES"
		   : key_is_one_of(text, "NO|FALSE|DOWN|0") ? "NO"
													: text;
}

/* Days and hours where that is exact, else minutes. Slurm rounds seconds up. */
static const char *
duration(const char *text)
{
	double seconds;
	double minutes;

	if (!duration_parse(text, (int) strlen(text), &seconds) || seconds < 0)
		return text;
	minutes = ceil(seconds / SECS_PER_MINUTE);
	if (minutes < MINUTES_PER_DAY || fmod(minutes, MINS_PER_HOUR) != 0)
		return psprintf("%.0f", minutes);
	return psprintf("%.0f-%.0f", floor(minutes / MINUTES_PER_DAY),
					fmod(minutes, MINUTES_PER_DAY) / MINS_PER_HOUR);
}

static int
compare_words(const ListCell *a, const ListCell *b)
{
	return strcmp(lfirst(a), lfirst(b));
}

/* In order, and each word once. */
static char *
join_words(List *words)
{
	StringInfoData text;

	initStringInfo(&text);
	list_sort(words, compare_words);
	for (int i = 0; i < list_length(words); i++)
		if (i == 0 || strcmp(list_nth(words, i - 1), list_nth(words, i)) != 0)
			appendStringInfo(&text, "%s%s", i > 0 ? "," : "", (char *) list_nth(words, i));
	return text.data;
}

static char *
expand_words(const char *text, const Implication *implications)
{
	List *words = NIL;
	ListCell *cell;

	foreach(cell, split_words(text))
	{
		const Implication *match = implications;

		while (match->word && !key_is_one_of(lfirst(cell), match->word))
			match++;
		words = list_concat(words, split_words(match->word ? match->stands_for : lfirst(cell)));
	}
	return join_words(words);
}

/* The flags that begin with NO_NORMAL_, or the others. */
static List *
select_flags(const char *flags, bool no_normal)
{
	List *selected = NIL;
	ListCell *cell;

	foreach(cell, split_words(flags))
		if ((pg_strncasecmp(lfirst(cell), NO_NORMAL, strlen(NO_NORMAL)) == 0) == no_normal)
			selected = lappend(selected, lfirst(cell));
	return selected;
}

const char *
flags_with_no_normal(const char *flags, const char *no_normal)
{
	if (select_flags(flags, true) == NIL)
		return flags;
	return join_words(list_concat(select_flags(flags, false),
								  split_words(no_normal[0] ? no_normal : NO_NORMAL "ALL")));
}

static const char *
priority_flags(const char *text)
{
	static const Implication implications[] = {
		{"DEPTH_OBLIVIOUS", "DEPTH_OBLIVIOUS,NO_FAIR_TREE"},
		{"FAIR_TREE", ""},
		{NULL},
	};
	const char *flags = expand_words(upper_case(text), implications);

	if (strstr(flags, NO_NORMAL "ALL") ||
		strstr(flags, NO_NORMAL "ASSOC," NO_NORMAL "PART," NO_NORMAL "QOS," NO_NORMAL "TRES"))
		return flags_with_no_normal(flags, "");
	return flags;
}

static const char *
enforcement(const char *text)
{
	static const Implication implications[] = {
		{"none|0", ""},
		{"1", "associations"},
		{"limits|2", "associations,limits"},
		{"safe", "associations,limits,safe"},
		{"qos", "associations,qos"},
		{"wckeys", "associations,wckeys"},
		{"nojobs", "nojobs,nosteps"},
		{"all", "associations,limits,qos,safe,wckeys"},
		{NULL},
	};
	const char *words = expand_words(lower_case(text), implications);

	return words[0] ? words : "none";
}

static const char *
selection_parameters(const char *text)
{
	static const Implication implications[] = {{"NONE", ""}, {NULL}};

	return expand_words(upper_case(text), implications);
}

/* Releases differ in what they call having no topology. */
static const char *
topology(const char *text)
{
	return key_is_one_of(text, "topology/default|topology/flat") ? "topology/none"
																 : lower_case(text);
}

static const struct
{
	const char *name;
	Spelling spelling;
	const char *initial; /* NULL if it depends on the release */
} kept[] = {
	{"AccountingStorageEnforce", enforcement, "none"},
	{"FairShareDampeningFactor", spell_count, "1"},
	{"PriorityCalcPeriod", duration, "5"},
	{"PriorityDecayHalfLife", duration, "7-0"},
	{"PriorityFavorSmall", spell_yes_or_no, "NO"},
	{"PriorityFlags", priority_flags, ""},
	{"PriorityMaxAge", duration, "7-0"},
	{"PriorityType", lower_case, NULL},
	{"PriorityUsageResetPeriod", upper_case, "NONE"},
	{"PriorityWeightAge", spell_count, "0"},
	{"PriorityWeightAssoc", spell_count, "0"},
	{"PriorityWeightFairshare", spell_count, "0"},
	{"PriorityWeightJobSize", spell_count, "0"},
	{"PriorityWeightPartition", spell_count, "0"},
	{"PriorityWeightQOS", spell_count, "0"},
	{"PriorityWeightTRES", NULL, ""},

	/* From here on, they are the scheduler's. */
	{FIRST_SCHEDULER_SETTING, lower_case, "sched/backfill"},
	{"SchedulerParameters", lower_case, ""},
	{"SelectType", lower_case, NULL},
	{"SelectTypeParameters", selection_parameters, ""},
	{"OverTimeLimit", spell_over_time_limit, "0"},
	{"PreemptType", lower_case, "preempt/none"},
	{"TopologyPlugin", topology, "topology/none"},
};

static int
find_kept(const char *key)
{
	for (int i = 0; i < (int) lengthof(kept); i++)
		if (pg_strcasecmp(key, kept[i].name) == 0)
			return i;
	return -1;
}

bool
setting_is_kept(const char *key)
{
	return find_kept(key) >= 0;
}

bool
setting_is_of_scheduler(const char *key)
{
	return find_kept(key) >= find_kept(FIRST_SCHEDULER_SETTING);
}

List *
setting_names(void)
{
	List *names = NIL;

	for (int i = 0; i < (int) lengthof(kept); i++)
		names = lappend(names, unconstify(char *, kept[i].name));
	return names;
}

static Record *
find_setting(Input *input, const char *name)
{
	ListCell *cell;

	foreach(cell, ((SiteSnapshot *) input->records)->held[TOPIC_SETTING])
		if (strcmp(((Record *) lfirst(cell))->values[SETTING_NAME], name) == 0)
			return lfirst(cell);
	return NULL;
}

const char *
setting_get(Input *input, const char *name)
{
	const Record *record = find_setting(input, name);

	return record ? record->values[SETTING_VALUE] : NULL;
}

void
setting_put(Input *input, const char *name, const char *value)
{
	Record *record = find_setting(input, name);

	if (record == NULL)
		record = record_hold(input, TOPIC_SETTING);
	record_set(input, record, SETTING_NAME, name);
	record_set(input, record, SETTING_VALUE, value);
}

void
setting_read(Input *input, const char *key, const char *text)
{
	int i = find_kept(key);
	Settings scratch = {0}; /* only to have the value checked */

	if (i < 0)
		return;
	if (text[0] == '\0' || strcmp(text, "(null)") == 0)
		text = kept[i].initial;
	else if (kept[i].spelling)
		text = kept[i].spelling(text);
	if (text == NULL)
		return;
	settings_assign(&scratch, kept[i].name, text);
	setting_put(input, kept[i].name, text);
}

void
settings_put_defaults(Input *input)
{
	for (int i = 0; i < (int) lengthof(kept); i++)
		if (kept[i].initial && find_setting(input, kept[i].name) == NULL)
			setting_put(input, kept[i].name, kept[i].initial);
}

void
settings_put_no_normal(Input *input)
{
	const char *flags = setting_get(input, "PriorityFlags");

	if (flags)
		setting_put(input, SETTING_NO_NORMAL, join_words(select_flags(flags, true)));
}
