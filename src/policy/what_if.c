/*
 * what_if.c
 *	  Reads a change of policy in slurm.conf's syntax.
 *
 * A record names its subject with PartitionName=, NodeName=, QOS=, or Account= and User=, or else
 * is about the cluster's settings. Since= and Until= limit it to a period. In a record that has
 * nothing else, they apply to every record without a period.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/did_you_mean.h"
#include "policy/conf_syntax.h"
#include "policy/typed_time.h"
#include "policy/what_if.h"

#define MEGABYTE (1024 * 1024)
#define LONGEST_WHAT_IF (4 * MEGABYTE)
#define LONGEST_VALUE 65536
#define MOST_WORDS_IN_RECORD 1000
#define MOST_TIMES 1000 /* Since and Until; each can begin an era and a window */
#define MOST_MEGABYTES 100

static const char *const subject_examples[] = {
	[SUBJECT_SETTINGS] = "Put it in a record of its own, after a semicolon.",
	[SUBJECT_PARTITION] = "Begin the record with PartitionName=NAME.",
	[SUBJECT_QOS] = "Begin the record with QOS=NAME.",
	[SUBJECT_ASSOCIATION] = "Begin the record with Account=NAME or User=NAME.",
	[SUBJECT_NODE] = "Begin the record with NodeName=NAMES."};

/* Removes the word with this key from the record, and returns its value. */
static const char *
take(List **words, const char *key)
{
	const char *value = NULL;
	ListCell *cell;

	foreach(cell, *words)
	{
		const ConfWord *word = lfirst(cell);

		if (pg_strcasecmp(word->key, key) != 0)
			continue;
		if (value)
			ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
					errmsg("%s is given twice in one record: \"%s\" and \"%s\"", key, value,
						   word->value),
					errhint("Separate records with a semicolon or a new line."));
		if (word->op != '=' || *word->value == '\0')
			ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
					errmsg("%s needs an equals sign and a value", key));
		value = word->value;
		*words = foreach_delete_current(*words, cell);
	}
	return value;
}

static Seconds
parse_time(const char *text, pg_tz *zone, Seconds absent)
{
	return text ? seconds_from_timestamp(typed_time_parse(text, zone)) : absent;
}

static Subject
take_subject(List **words, Change *change)
{
	change->name = take(words, "Account");
	change->user = take(words, "User");
	if (change->name || change->user)
	{
		change->name = change->name ? change->name : ANY_NAME;
		change->partition = change->user ? take(words, "Partition") : NULL;
		return SUBJECT_ASSOCIATION;
	}
	change->name = take(words, "NodeName");
	if (change->name)
		return SUBJECT_NODE;
	change->name = take(words, "PartitionName");
	if (change->name == NULL)
		change->name = take(words, "Partition");
	if (change->name)
	{
		if (pg_strcasecmp(change->name, "DEFAULT") == 0)
			change->name = ANY_NAME;
		return SUBJECT_PARTITION;
	}
	change->name = take(words, "QOS");
	return change->name ? SUBJECT_QOS : SUBJECT_SETTINGS;
}

static const PolicyKey *
find_key(Subject subject, const char *name)
{
	const PolicyKey *key = policy_key_find(subject, name);
	List *known = list_make5("Account", "User", "PartitionName", "QOS", "Since");

	/* Weights without a partition are for all, which is what a site with one partition means. */
	if (key == NULL && subject == SUBJECT_SETTINGS &&
		pg_strcasecmp(name, "TRESBillingWeights") == 0)
		key = policy_key_find(SUBJECT_PARTITION, name);
	if (key)
		return key;

	for (int other = SUBJECT_NODE; other >= SUBJECT_SETTINGS; other--)
		if (policy_key_find(other, name))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("what-if key \"%s\" does not belong in this record", name),
					errhint("%s", subject_examples[other]));
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("unknown what-if key \"%s\"", name),
			errhint_nearest(name, list_concat(lappend(lappend(known, "Until"), "NodeName"),
											  policy_key_names(subject))));
}

static List *
append_record(List *changes, List *words, Change record)
{
	Subject subject = take_subject(&words, &record);
	ListCell *cell;

	if (words == NIL)
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("the what-if names \"%s\" but changes nothing about it",
					   record.user ? record.user : record.name),
				errhint("Put the change in the same record, as in Account=bio Fairshare=80."));
	foreach(cell, words)
	{
		const ConfWord *word = lfirst(cell);
		Change *change = palloc(sizeof(Change));

		*change = record;
		change->key = find_key(subject, word->key);
		change->op = word->op;
		change->value = word->value;
		change->name = record.name ? record.name : ANY_NAME;
		if (strlen(word->value) > LONGEST_VALUE)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("the value of %s can have at most %d bytes", change->key->name,
						   LONGEST_VALUE));
		change_check(change);
		changes = lappend(changes, change);
	}
	return changes;
}

static void
require_values(List *words)
{
	ListCell *cell;

	if (list_length(words) > MOST_WORDS_IN_RECORD)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a record of a what-if can have at most %d keys", MOST_WORDS_IN_RECORD));
	foreach(cell, words)
		if (((ConfWord *) lfirst(cell))->op == 0)
			ereport(
				ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("\"%s\" in the what-if is not of the form Key=value",
					   ((ConfWord *) lfirst(cell))->key),
				errhint(
					"Write it as in slurm.conf, such as PriorityDecayHalfLife=14-0, and quote a value that has spaces."));
}

static List *
note_time(List *times, Seconds time)
{
	ListCell *cell;

	if (time == SECONDS_MIN || time == SECONDS_MAX)
		return times;
	foreach(cell, times)
		if (*(const Seconds *) lfirst(cell) == time)
			return times;
	if (list_length(times) == MOST_TIMES)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("a what-if can have at most %d different times in Since and Until", MOST_TIMES));
	return lappend(times, memcpy(palloc(sizeof(Seconds)), &time, sizeof(Seconds)));
}

void
what_if_check_memory(const Change *change)
{
	if (change->origin == ORIGIN_WHAT_IF &&
		MemoryContextMemAllocated(CurrentMemoryContext, true) > (Size) MOST_MEGABYTES * MEGABYTE)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the what-if takes more than %d MB to apply", MOST_MEGABYTES),
				errhint("Use fewer periods, or fewer changes for \"*\"."));
}

List *
what_if_parse(const char *text, Origin origin, pg_tz *zone)
{
	Change period = {.from = SECONDS_MIN, .until = SECONDS_MAX};
	List *changes = NIL;
	List *times = NIL;
	ListCell *cell;

	if (strlen(text) > LONGEST_WHAT_IF)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a what-if can have at most %d bytes", LONGEST_WHAT_IF));
	while (*text)
	{
		List *words = conf_next_record(&text, ';');
		Change record = {.origin = origin};
		const char *since;
		const char *until;

		CHECK_FOR_INTERRUPTS();
		require_values(words);
		since = take(&words, "Since");
		until = take(&words, "Until");
		record.from = parse_time(since, zone, SECONDS_MIN);
		record.until = parse_time(until, zone, SECONDS_MAX);
		times = note_time(note_time(times, record.from), record.until);
		if (record.from >= record.until)
			ereport(
				ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("Since=%s is not before Until=%s", since ? since : "", until ? until : ""));
		if (words != NIL)
			changes = append_record(changes, words, record);
		else
		{
			period.from = since ? record.from : period.from;
			period.until = until ? record.until : period.until;
		}
	}

	if (changes == NIL && (period.from != SECONDS_MIN || period.until != SECONDS_MAX))
		ereport(WARNING, errcode(ERRCODE_WARNING), errmsg("the what-if has no effect"),
				errdetail("It gives a period, but no change."));
	foreach(cell, changes)
	{
		Change *change = lfirst(cell);

		if (change->from == SECONDS_MIN && change->until == SECONDS_MAX)
		{
			change->from = period.from;
			change->until = period.until;
		}
	}
	return changes;
}
