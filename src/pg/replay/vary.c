/*
 * vary.c
 *	  The settings that fairshare_tune() may change, and their round values.
 */
#include "postgres.h"

#include <math.h>

#include "lib/stringinfo.h"
#include "utils/varlena.h"

#include "pg/replay/vary.h"
#include "policy/conf_syntax.h"
#include "policy/duration.h"
#include "policy/what_if.h"

#define MOST_CHOICES 64

/* A range from 0 starts this far below its end: a smaller weight would act as 0 does. */
#define WIDEST_RATIO 500

/* A range that holds fewer round values is cut into equal steps. */
#define FEWEST_ROUND_VALUES 4

/* One setting while it is read. */
typedef struct Setting
{
	const char *subject; /* such as "Account='bio' ", or empty */
	const char *key_and_op;
	const Change *sample; /* of one of its values */
	bool is_duration;
	double present; /* NaN if unknown */
} Setting;

static bool
names_subject(const char *key)
{
	static const char *const keys[] = {"Account", "User",	  "PartitionName", "Partition",
									   "QOS",	  "NodeName", "Since",		   "Until"};

	for (size_t i = 0; i < lengthof(keys); i++)
		if (pg_strcasecmp(key, keys[i]) == 0)
			return true;
	return false;
}

static const char *
quoted(const char *value)
{
	return value[0] == '\0' || strpbrk(value, " \t;#") ? psprintf("\"%s\"", value) : value;
}

static char *
change_for(const Setting *setting, const char *value)
{
	return psprintf("%s%s%s", setting->subject, setting->key_and_op, quoted(value));
}

static Change *
parse_change(const Setting *setting, const char *value, const Site *site)
{
	return linitial(what_if_parse(change_for(setting, value), ORIGIN_WHAT_IF, site->zone));
}

static char *
value_text(const Setting *setting, double value)
{
	long long seconds = llrint(value);

	if (!setting->is_duration)
		return psprintf("%.10g", value);
	if (seconds % SECS_PER_HOUR == 0)
		return psprintf("%lld-%lld", seconds / SECS_PER_DAY,
						seconds % SECS_PER_DAY / SECS_PER_HOUR);
	return psprintf("%lld:%02lld:%02lld", seconds / SECS_PER_HOUR,
					seconds % SECS_PER_HOUR / SECS_PER_MINUTE, seconds % SECS_PER_MINUTE);
}

static double
range_end(const Setting *setting, const char *text)
{
	char *end = NULL;
	double value = -1;

	if (setting->is_duration)
		(void) duration_parse(text, (int) strlen(text), &value);
	else
		value = strtod(text, &end);
	if (!(value >= 0) || isinf(value) || (end && (end == text || *end != '\0')))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("\"%s\" cannot end a range of %s", text, setting->sample->key->name),
			errhint("A range has a plain number or length of time at each end. Put other values "
					"in a list, as in YES|NO."));
	return value;
}

/* The next round value above this one: 1, 2, 5, 10 and so on, or what a calendar would choose. */
static double
next_round_value(const Setting *setting, double value)
{
	static const int minutes[] = {1, 5, 15, 30, 60, 120, 180, 360, 720};
	static const int days[] = {1, 2, 3, 5, 7, 10, 14, 21, 28, 42, 60, 90, 180, 365};
	double power = pow(10, floor(log10(value) + 1e-9));

	if (!setting->is_duration)
		return power * (value < 2 * power ? 2 : value < 5 * power ? 5 : 10);
	for (size_t i = 0; i < lengthof(minutes); i++)
		if (value < minutes[i] * SECS_PER_MINUTE)
			return minutes[i] * SECS_PER_MINUTE;
	for (size_t i = 0; i < lengthof(days); i++)
		if (value < days[i] * SECS_PER_DAY)
			return days[i] * SECS_PER_DAY;
	return 2 * value;
}

/* The two ends and the round values between them, in order. Returns their number. */
static int
round_values(const Setting *setting, double low, double high, double *values)
{
	bool is_whole = setting->sample->key->syntax != SYNTAX_FACTOR;
	double value = low > 0 ? low : fmax(high / WIDEST_RATIO, is_whole ? 0.5 : 0);
	int count = 0;

	values[count++] = low;
	while ((value = next_round_value(setting, value)) < high && count < MOST_CHOICES - 1)
		values[count++] = value;

	if (count < FEWEST_ROUND_VALUES && !setting->is_duration)
	{
		double step = next_round_value(setting, fmax((high - low) / 10, is_whole ? 0.5 : 0));

		count = 1;
		for (int64 i = (int64) floor(low / step + 1e-9) + 1; (double) i * step < high; i++)
			values[count++] = (double) i * step;
	}
	values[count++] = high;
	return count;
}

/* The present value stands where it belongs among the others, so that it has neighbours too. */
static List *
changes_of_range(const Setting *setting, const char *low_text, const char *high_text)
{
	double low = range_end(setting, low_text);
	double high = range_end(setting, high_text);
	double values[MOST_CHOICES];
	int count;
	int below = 0;
	List *changes = NIL;

	if (low >= high)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the range %s..%s of %s is %s", low_text, high_text,
					   setting->sample->key->name, low == high ? "empty" : "reversed"),
				errhint("Write the lower end first, and make the ends differ."));
	count = round_values(setting, low, high, values);
	for (int i = 0; i < count; i++)
	{
		below += values[i] < setting->present;
		if (values[i] != setting->present)
			changes = lappend(changes, change_for(setting, value_text(setting, values[i])));
	}
	return list_insert_nth(changes, below, NULL);
}

static List *
changes_of_list(Setting *setting, char *rest, const Site *site)
{
	List *changes = list_make1(NULL);

	while (rest)
	{
		const char *value = strsep(&rest, "|");

		if (value[0] == '\0' || list_length(changes) > MOST_CHOICES)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("the list of values after %s has %s", setting->key_and_op,
						   value[0] ? "more than " CppAsString2(MOST_CHOICES) : "an empty one"));
		setting->sample = parse_change(setting, value, site);
		changes = lappend(changes, change_for(setting, value));
	}
	return changes;
}

/* Known for the numbers of slurm.conf and for an account's shares, which are what ranges are for.
 */
static double
present_value(const Change *change, Site *site, Seconds time)
{
	const PolicyKey *key = change->key;
	const char *settings = (const char *) &eras_policy_at(site->eras, time)->settings;

	if (key->subject == SUBJECT_SETTINGS && key->size == sizeof(int64))
		return (double) *(const int64 *) (settings + key->offset);
	if (key->syntax == SYNTAX_SHARES && change->user == NULL)
	{
		const Tree *tree = trees_at(site->trees, time);

		for (const TreeNode *node = tree->nodes; node < tree->nodes + tree->count; node++)
			if (node->user == NULL && strcmp(node->account, change->name) == 0)
				return (double) node->shares;
	}
	return NAN;
}

static void
add_setting(Variation *variation, const char *subject, const ConfWord *word, Site *site,
			Seconds time)
{
	Setting setting = {subject, psprintf("%s%s", word->key,
										 word->op == '='   ? "="
										 : word->op == '+' ? "+="
														   : "-=")};
	char *dots = strstr(word->value, "..");
	int axis = variation->count++;
	List *changes;

	if (axis == MOST_SETTINGS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a search can vary at most %d settings", MOST_SETTINGS));
	if (dots)
	{
		Syntax syntax;

		*dots = '\0';
		if (word->value[0] == '\0' || dots[2] == '\0')
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("the range of %s lacks an end", word->key),
					errhint("Write it as in PriorityWeightAge=0..10000."));
		(void) parse_change(&setting, word->value, site);
		setting.sample = parse_change(&setting, dots + 2, site);
		syntax = setting.sample->key->syntax;
		setting.is_duration = syntax == SYNTAX_DURATION || syntax == SYNTAX_CALC_PERIOD ||
							  syntax == SYNTAX_TIME_LIMIT || syntax == SYNTAX_LIMIT_DURATION;
		setting.present = present_value(setting.sample, site, time);
		changes = changes_of_range(&setting, word->value, dots + 2);
	}
	else
		changes = changes_of_list(&setting, word->value, site);

	variation->changes[axis] = changes;
	variation->moves_usage[axis] = setting.sample->key->effect <= EFFECT_RANKING &&
								   setting.sample->key->syntax != SYNTAX_SHARES;
	variation->axes[axis] = (SearchAxis){list_length(changes), dots != NULL};
	while (list_nth(changes, variation->present.of[axis]) != NULL)
		variation->present.of[axis]++;
}

/* A term that the site does not use may have nothing to tell jobs apart by, and would waste tries.
 */
static const char *
default_vary(const Settings *settings)
{
	static const struct
	{
		const char *name;
		Weight weight;
		bool is_always_varied;
	} weights[] = {{"Fairshare", WEIGHT_FAIRSHARE, true},
				   {"Age", WEIGHT_AGE, true},
				   {"JobSize", WEIGHT_JOB_SIZE, true},
				   {"Partition", WEIGHT_PARTITION},
				   {"QOS", WEIGHT_QOS},
				   {"Assoc", WEIGHT_ASSOC}};
	double most = 10000;
	StringInfoData text;

	for (int i = 0; i < WEIGHT_COUNT; i++)
		while (most < 1e9 && most < 2 * (double) settings->weights[i])
			most *= 10;
	initStringInfo(&text);
	/* A site without decay resets its usage instead, and a half-life would change its whole scheme.
	 */
	if (settings->half_life > 0)
		appendStringInfoString(&text, "PriorityDecayHalfLife=1-0..28-0");
	for (size_t i = 0; i < lengthof(weights); i++)
		if (weights[i].is_always_varied || settings->weights[weights[i].weight] > 0)
			appendStringInfo(&text, " PriorityWeight%s=0..%.0f", weights[i].name, most);
	return text.data;
}

Variation *
variation_parse(const char *text, Site *site, Seconds time)
{
	Variation *variation = palloc0(sizeof(Variation));

	if (text == NULL)
		text = default_vary(&eras_policy_at(site->eras, time)->settings);
	while (*text)
	{
		List *words = conf_next_record(&text, ';');
		const char *subject = "";
		ListCell *cell;

		foreach(cell, words)
		{
			const ConfWord *word = lfirst(cell);

			if (word->op == 0)
				ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
						errmsg("\"%s\" is not of the form Key=LOW..HIGH or Key=A|B", word->key));
			if (names_subject(word->key))
				subject = psprintf("%s%s=%s ", subject, word->key, quoted(word->value));
		}
		foreach(cell, words)
			if (!names_subject(((ConfWord *) lfirst(cell))->key))
				add_setting(variation, subject, lfirst(cell), site, time);
	}
	if (variation->count == 0)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("there is nothing to vary"),
			errhint(
				"Give ranges or lists, as in PriorityWeightAge=0..10000 PriorityFavorSmall=YES|NO."));
	return variation;
}

char *
variation_what_if(const Variation *variation, const Choices *choices)
{
	StringInfoData text;

	initStringInfo(&text);
	for (int i = 0; i < variation->count; i++)
		if (choices->of[i] != variation->present.of[i])
			appendStringInfo(&text, "%s%s", text.len > 0 ? "; " : "",
							 (char *) list_nth(variation->changes[i], choices->of[i]));
	return text.data;
}

char *
variation_charges_what_if(const Variation *variation, const Choices *choices)
{
	Choices charging = variation->present;

	for (int i = 0; i < variation->count; i++)
		if (variation->moves_usage[i])
			charging.of[i] = choices->of[i];
	return variation_what_if(variation, &charging);
}
