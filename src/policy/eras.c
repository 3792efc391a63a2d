/*
 * eras.c
 *	  Turns a list of changes, each with its period, into one policy for each era.
 *
 * The settings, each partition and each QOS get versions of their own, so a change of one costs
 * nothing for the others. An era begins wherever any version does.
 */
#include "postgres.h"

#include "lib/qunique.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/hash_text.h"
#include "policy/what_if.h"

/* Of the changes of a what-if: each counts once for every version that it is applied to. */
#define MOST_APPLICATIONS 5000000

/* The value of a version of the settings. Keys find their fields since "settings" comes first. */
typedef struct SettingsVersion
{
	Settings settings;
	bool reprice;
} SettingsVersion;

static const size_t version_sizes[] = {[SUBJECT_SETTINGS] = sizeof(SettingsVersion),
									   [SUBJECT_PARTITION] = sizeof(PartitionPolicy),
									   [SUBJECT_QOS] = sizeof(QosPolicy)};

/* A change, and its place in the order in which changes are applied. */
typedef struct Step
{
	const Change *change;
	int place;
} Step;

typedef struct Steps
{
	Step *items;
	int count;
} Steps;

/* All partitions, or all QOS. */
typedef struct Catalog
{
	Versions *items;
	int count;
	bool has_wildcards;
} Catalog;

static int
compare_seconds(const void *a, const void *b)
{
	return (*(const Seconds *) a > *(const Seconds *) b) -
		   (*(const Seconds *) a < *(const Seconds *) b);
}

static int
compare_steps(const void *a, const void *b)
{
	const Step *x = a;
	const Step *y = b;
	int order = strcmp(x->change->name, y->change->name);

	return order ? order : x->place - y->place;
}

/* Sorts the times and keeps each once; returns how many there are. */
static int
sort_starts(Seconds *starts, int count)
{
	qsort(starts, count, sizeof(Seconds), compare_seconds);
	return (int) qunique(starts, count, sizeof(Seconds), compare_seconds);
}

/* Prices that were not exported but supposed take the place of those that runs have recorded. */
static void
apply(const Change *change, void *value)
{
	const PolicyKey *key = change->key;
	bool is_supposed = change->origin != ORIGIN_STORED;
	SettingsVersion *version = value;
	uint32 flags = key->subject == SUBJECT_SETTINGS ? version->settings.flags : 0;

	what_if_check_memory(change);
	change_apply(change, value);
	if (is_supposed && key->subject == SUBJECT_SETTINGS)
		version->reprice |= ((flags ^ version->settings.flags) & FLAGS_OF_BILLING) != 0;
	else if (is_supposed && key->subject == SUBJECT_PARTITION)
		((PartitionPolicy *) value)->reprice |=
			key->offset == offsetof(PartitionPolicy, billing_weights);
	else if (is_supposed)
		((QosPolicy *) value)->reprice |= key->offset == offsetof(QosPolicy, usage_factor);
}

static void
apply_during_period(const Change *change, Versions *versions, int *applications)
{
	const PolicyKey *key = change->key;
	size_t size = version_sizes[key->subject];
	int first = last_start_up_to(versions->starts, versions->count, change->from);

	CHECK_FOR_INTERRUPTS();
	for (int i = first; i < versions->count && versions->starts[i] < change->until; i++)
	{
		char *value = (char *) versions->values + i * size;

		if (change->origin == ORIGIN_WHAT_IF && ++*applications > MOST_APPLICATIONS)
			ereport(
				ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the what-if sets more than %d values", MOST_APPLICATIONS),
				errdetail(
					"A change counts once for each partition or QOS, and each period, that it covers."));
		/* A stored value does not depend on the one that it replaces, so it is parsed once. */
		if (change->origin == ORIGIN_STORED && i > first)
			memcpy(value + key->offset, value - size + key->offset, key->size);
		else
			apply(change, value);
	}
}

static int
add_bounds(Seconds *starts, int count, Steps steps)
{
	for (const Step *step = steps.items; step < steps.items + steps.count; step++)
	{
		if (step->change->from != SECONDS_MIN)
			starts[count++] = step->change->from;
		if (step->change->until != SECONDS_MAX)
			starts[count++] = step->change->until;
	}
	return count;
}

/* Applies the changes of one name, and those for "*", in their order. */
static Versions
build_versions(const char *name, const void *initial, size_t size, Steps named, Steps wildcards,
			   int *applications)
{
	Seconds *bounds = palloc((2 * ((size_t) named.count + wildcards.count) + 1) * sizeof(Seconds));
	Versions versions = {name};

	bounds[0] = SECONDS_MIN;
	versions.count =
		sort_starts(bounds, add_bounds(bounds, add_bounds(bounds, 1, named), wildcards));
	versions.starts =
		memcpy(palloc(versions.count * sizeof(Seconds)), bounds, versions.count * sizeof(Seconds));
	pfree(bounds);
	versions.values = palloc(versions.count * size);
	for (int i = 0; i < versions.count; i++)
		memcpy((char *) versions.values + i * size, initial, size);

	while (named.count + wildcards.count > 0)
	{
		Steps *next =
			wildcards.count == 0 || (named.count > 0 && named.items->place < wildcards.items->place)
				? &named
				: &wildcards;

		apply_during_period(next->items->change, &versions, applications);
		next->items++;
		next->count--;
	}
	return versions;
}

/* The changes of one subject: those for "*", or the others. */
static Steps
select_steps(List *changes, Origin last, Subject subject, bool wildcards)
{
	Steps steps = {palloc(list_length(changes) * sizeof(Step))};
	ListCell *cell;

	foreach(cell, changes)
	{
		const Change *change = lfirst(cell);

		if (change->origin <= last && change->key->subject == subject &&
			(subject != SUBJECT_SETTINGS && strcmp(change->name, ANY_NAME) == 0) == wildcards)
			steps.items[steps.count++] = (Step){change, foreach_current_index(cell)};
	}
	return steps;
}

static Catalog
build_catalog(List *changes, Origin last, Subject subject, int *applications)
{
	Steps all = select_steps(changes, last, subject, false);
	Steps wildcards = select_steps(changes, last, subject, true);
	Catalog catalog = {palloc((all.count + 1) * sizeof(Versions)), 0, wildcards.count > 0};

	qsort(all.items, all.count, sizeof(Step), compare_steps);
	for (int next = 0; catalog.count == 0 || next < all.count; catalog.count++)
	{
		const char *name = catalog.count == 0 ? "" : all.items[next].change->name;
		PartitionPolicy partition = {
			name,	  catalog.count, .over_time = -1, .max_time = SECONDS_MAX, .job_factor = 1,
			.tier = 1};
		QosPolicy qos = {name, catalog.count, .usage_factor = 1};
		Steps named = {&all.items[next]};

		for (; next < all.count && strcmp(all.items[next].change->name, name) == 0; next++)
			named.count++;
		catalog.items[catalog.count] =
			build_versions(name, subject == SUBJECT_QOS ? (void *) &qos : (void *) &partition,
						   version_sizes[subject], named, wildcards, applications);
	}
	pfree(all.items);
	pfree(wildcards.items);
	return catalog;
}

/*
 * What a version adds to Policy.prices. One that prices as an unknown name does adds nothing, so
 * that stored totals outlast a new partition or QOS.
 */
static uint64
hash_prices(const Catalog *catalog, Subject subject, const void *value)
{
	const PartitionPolicy *partition = value;
	const QosPolicy *qos = value;

	if (subject == SUBJECT_QOS)
		return qos->usage_factor == 1 && !qos->reprice
				   ? 0
				   : hash_bytes_extended((const unsigned char *) &qos->usage_factor, sizeof(double),
										 hash_text(qos->name, qos->reprice));
	if (!partition->billing_weights && !partition->qos && !partition->reprice &&
		!catalog->has_wildcards)
		return 0;
	return hash_text(partition->qos, hash_text(partition->billing_weights,
											   hash_text(partition->name, partition->reprice)));
}

/* Adds to "differences", by era, how the hash of prices changes at its start. */
static void
add_price_changes(const Catalog *catalog, Subject subject, const Seconds *starts, int era_count,
				  uint64 *differences)
{
	for (const Versions *item = catalog->items; item < catalog->items + catalog->count; item++)
	{
		uint64 before = 0;

		for (int i = 0; i < item->count; i++)
		{
			uint64 hash =
				hash_prices(catalog, subject, (char *) item->values + i * version_sizes[subject]);

			if (hash != before)
				differences[last_start_up_to(starts, era_count, item->starts[i])] += hash - before;
			before = hash;
		}
	}
}

static int
collect_starts(const Catalog *catalogs, int catalog_count, Seconds **starts)
{
	int count = 1;

	for (const Catalog *catalog = catalogs; catalog < catalogs + catalog_count; catalog++)
		for (int i = 0; i < catalog->count; i++)
			count += catalog->items[i].count - 1;
	*starts = palloc(count * sizeof(Seconds));
	(*starts)[0] = SECONDS_MIN;
	count = 1;
	for (const Catalog *catalog = catalogs; catalog < catalogs + catalog_count; catalog++)
		for (int i = 0; i < catalog->count; i++)
			for (int version = 1; version < catalog->items[i].count; version++)
				(*starts)[count++] = catalog->items[i].starts[version];
	return sort_starts(*starts, count);
}

static Eras *
build_eras(List *changes, Origin last)
{
	int applications = 0;
	Versions settings = build_versions(
		"", &(SettingsVersion){default_settings}, sizeof(SettingsVersion),
		select_steps(changes, last, SUBJECT_SETTINGS, false), (Steps){0}, &applications);
	Catalog partitions = build_catalog(changes, last, SUBJECT_PARTITION, &applications);
	Catalog qos = build_catalog(changes, last, SUBJECT_QOS, &applications);
	Eras *eras = palloc(sizeof(Eras));
	Seconds *starts;
	uint64 *differences;
	uint64 prices = 0;

	eras->count = collect_starts((Catalog[]){{&settings, 1}, partitions, qos}, 3, &starts);
	differences = palloc0(eras->count * sizeof(uint64));
	add_price_changes(&partitions, SUBJECT_PARTITION, starts, eras->count, differences);
	add_price_changes(&qos, SUBJECT_QOS, starts, eras->count, differences);

	eras->policies = palloc(eras->count * sizeof(Policy));
	for (int era = 0; era < eras->count; era++)
	{
		const SettingsVersion *version =
			(SettingsVersion *) settings.values +
			last_start_up_to(settings.starts, settings.count, starts[era]);

		prices += differences[era];
		eras->policies[era] = (Policy){
			.from = starts[era],
			.settings = version->settings,
			.reprice = version->reprice,
			.prices = prices + hash_bytes_uint32_extended(
								   version->settings.flags & FLAGS_OF_BILLING, version->reprice),
			.partition_count = partitions.count,
			.qos_count = qos.count,
			.partition_versions = partitions.items,
			.qos_versions = qos.items};
	}
	pfree(settings.values);
	return eras;
}

Eras *
eras_build(List *changes, Origin last)
{
	/* A context of its own shows how much memory a what-if takes. */
	MemoryContext old = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "fairshare eras", ALLOCSET_DEFAULT_SIZES));
	Eras *eras = build_eras(changes, last);

	MemoryContextSwitchTo(old);
	return eras;
}

const char *
changes_text_at(List *changes, const PolicyKey *key, const char *name, Seconds time)
{
	const char *text = NULL;
	ListCell *cell;

	foreach(cell, changes)
	{
		const Change *change = lfirst(cell);

		if (change->key->subject != key->subject || change->key->offset != key->offset ||
			time < change->from || time >= change->until ||
			(name && strcmp(change->name, name) != 0 && strcmp(change->name, ANY_NAME) != 0))
			continue;
		text = change->origin == ORIGIN_STORED ? change->value : change_apply_to_text(change, text);
		text = text ? text : "";
	}
	return text;
}
