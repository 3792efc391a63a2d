/*
 * job_store.c
 *	  Storing a file's runs, a batch at a time.
 *
 * A batch is merged in memory with the stored rows that share its ids. Only the differences are
 * written, and new rows by a plain INSERT: the cluster's lock keeps other loads away meanwhile.
 */
#include "postgres.h"

#include "access/xact.h"
#include "common/hashfn.h"
#include "lib/bloomfilter.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "pg/load/job_table.h"

#define BATCH_RUNS 10000
#define BATCH_BYTES (8 * 1024 * 1024) /* of text, which only odd files reach */
#define MAX_RUNS_OF_ID 20000		  /* comparing them takes quadratic time */

/* A Bloom filter of the ids written so far. After 10 million, it mistakes 7% of new ones for old.
 */
#define FILTER_KB 8192
#define FILTER_IDS 22000000

/* One run, as far as it is known. */
typedef struct Candidate
{
	JobRow row;
	const RunRecord *stored; /* what the table has at row.place, or NULL */
	int64 line;
	bool absorbed; /* by a later candidate */
} Candidate;

typedef struct Link
{
	Candidate *candidate;
	struct Link *next;
} Link;

/* The candidates by each of their ids */
typedef struct IdIndex
{
	Link **buckets;
	uint32 mask;
} IdIndex;

typedef struct JobStore
{
	RunSink sink;
	Load *load;
	MemoryContext batch_context;
	List *batch; /* of Candidate */
	size_t batch_bytes;

	/* A cluster that had no jobs can hold only the ids that this load has written. */
	List *new_clusters;
	List *old_clusters;
	bloom_filter *written; /* NULL until a second batch needs it */
} JobStore;

static Link **
bucket_of(const IdIndex *index, const char *id)
{
	return &index->buckets[hash_bytes((const unsigned char *) id, (int) strlen(id)) & index->mask];
}

static int
id_count(const RunRecord *run)
{
	return run->job_id == run->raw_job_id || strcmp(run->job_id, run->raw_job_id) == 0 ? 1 : 2;
}

static const char *
id_of(const RunRecord *run, int which)
{
	return which == 0 ? run->raw_job_id : run->job_id;
}

static void
index_add(IdIndex *index, Candidate *candidate)
{
	const RunRecord *run = &candidate->row.run;

	for (int i = 0; i < id_count(run); i++)
	{
		Link **bucket = bucket_of(index, id_of(run, i));
		Link *link = palloc(sizeof(Link));

		*link = (Link){candidate, *bucket};
		*bucket = link;
	}
}

static Candidate *
index_find(IdIndex *index, const RunRecord *run)
{
	for (int i = 0; i < id_count(run); i++)
	{
		Link **link = bucket_of(index, id_of(run, i));

		for (int seen = 0; *link; seen++)
		{
			Candidate *other = (*link)->candidate;

			if (other->absorbed)
				*link = (*link)->next;
			else if (other->row.run.cluster == run->cluster && run_is_same(&other->row.run, run))
				return other;
			else
				link = &(*link)->next;
			if (seen > MAX_RUNS_OF_ID)
				ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("job %s has more runs than the limit of %d", run->job_id,
							   MAX_RUNS_OF_ID));
		}
	}
	return NULL;
}

static int
compare_places(const ListCell *a, const ListCell *b)
{
	return ItemPointerCompare(&((JobRow *) lfirst(a))->place, &((JobRow *) lfirst(b))->place);
}

static bool
is_new_cluster(JobStore *store, const char *cluster)
{
	void *name = unconstify(char *, cluster);

	if (!list_member_ptr(store->new_clusters, name) && !list_member_ptr(store->old_clusters, name))
	{
		MemoryContext old = MemoryContextSwitchTo(store->load->input.context);
		List **list = job_table_has_rows(cluster) ? &store->old_clusters : &store->new_clusters;

		*list = lappend(*list, name);
		MemoryContextSwitchTo(old);
	}
	return list_member_ptr(store->new_clusters, name);
}

static bool
may_be_written(const JobStore *store, const char *id)
{
	return store->written &&
		   !bloom_lacks_element(store->written, (unsigned char *) unconstify(char *, id),
								strlen(id));
}

static void
remember_ids(JobStore *store)
{
	ListCell *cell;

	if (store->written == NULL)
	{
		MemoryContext old = MemoryContextSwitchTo(store->load->input.context);

		store->written = bloom_create(FILTER_IDS, FILTER_KB, 0);
		MemoryContextSwitchTo(old);
	}
	foreach(cell, store->batch)
	{
		const RunRecord *run = &((Candidate *) lfirst(cell))->row.run;

		for (int i = 0; i < id_count(run); i++)
			bloom_add_element(store->written, (unsigned char *) unconstify(char *, id_of(run, i)),
							  strlen(id_of(run, i)));
	}
}

/* Appends the stored rows of one cluster that share an id with a run of the batch. */
static List *
add_stored(JobStore *store, List *candidates, const char *cluster)
{
	bool is_new = is_new_cluster(store, cluster);
	List *ids = NIL;
	List *lone_job_ids = NIL;
	List *rows;
	ListCell *cell;

	foreach(cell, store->batch)
	{
		const RunRecord *run = &((Candidate *) lfirst(cell))->row.run;

		if (run->cluster != cluster ||
			(is_new && !may_be_written(store, run->raw_job_id) &&
			 (id_count(run) == 1 || !may_be_written(store, run->job_id))))
			continue;
		ids = lappend(ids, unconstify(char *, run->raw_job_id));
		if (id_count(run) == 2)
			ids = lappend(ids, unconstify(char *, run->job_id));
		else if (strpbrk(run->job_id, "_+"))
			lone_job_ids = lappend(lone_job_ids, unconstify(char *, run->job_id));
	}

	/* A row can be found under both of its ids. */
	rows = job_table_find(cluster, ids, false);
	if (lone_job_ids != NIL)
	{
		rows = list_concat(rows, job_table_find(cluster, lone_job_ids, true));
		list_sort(rows, compare_places);
	}
	foreach(cell, rows)
	{
		JobRow *row = lfirst(cell);
		Candidate *candidate;

		if (cell != list_head(rows) && compare_places(cell - 1, cell) == 0)
			continue;
		row->run.cluster = cluster;
		candidate = palloc(sizeof(Candidate));
		*candidate = (Candidate){*row, &row->run, 0, false};
		candidates = lappend(candidates, candidate);
	}
	return candidates;
}

static void
warn_of_contradiction(Load *load, const Candidate *candidate)
{
	Input *input = &load->input;
	Input at_hand = *input;

	input->line = candidate->line;
	input->raw_length = 0;
	input_warn(input,
			   "job %s has already ended otherwise in an earlier row or file, which is kept; "
			   "--force would replace it",
			   candidate->row.run.job_id);
	*input = at_hand;
}

/* One export with both ids can show that two stored rows are one run, so this may take several. */
static void
absorb_others(Load *load, IdIndex *index, Candidate *candidate, List **surplus)
{
	RunRecord *run = &candidate->row.run;
	Candidate *other;

	while ((other = index_find(index, run)) != NULL)
	{
		RunRecord merged = run_merge(&other->row.run, run, load->force);

		if (run_contradicts(&merged, run))
			warn_of_contradiction(load, candidate);
		*run = merged;
		other->absorbed = true;
		if (other->stored && candidate->stored)
			*surplus = lappend(*surplus, &other->row);
		else if (other->stored)
		{
			candidate->stored = other->stored;
			candidate->row.place = other->row.place;
		}
	}
	index_add(index, candidate);
}

static void
write_batch(JobStore *store, bool last)
{
	MemoryContext old = MemoryContextSwitchTo(store->batch_context);
	Load *load = store->load;
	List *stored = NIL;
	List *added = NIL;
	List *changed = NIL;
	List *surplus = NIL;
	IdIndex index = {.mask = 63};
	ListCell *cell;

	foreach(cell, load->clusters)
		stored = add_stored(store, stored, ((LoadCluster *) lfirst(cell))->name);
	while (index.mask < 2 * (uint32) (list_length(stored) + list_length(store->batch)))
		index.mask = 2 * index.mask + 1;
	index.buckets = palloc0((index.mask + 1) * sizeof(Link *));
	foreach(cell, stored)
		index_add(&index, lfirst(cell));
	foreach(cell, store->batch)
	{
		CHECK_FOR_INTERRUPTS();
		absorb_others(load, &index, lfirst(cell), &surplus);
	}

	foreach(cell, store->batch)
	{
		Candidate *candidate = lfirst(cell);

		if (!candidate->absorbed && candidate->stored == NULL)
			added = lappend(added, &candidate->row);
		else if (!candidate->absorbed && !run_equals(&candidate->row.run, candidate->stored))
			changed = lappend(changed, &candidate->row);
	}
	job_table_delete(surplus);
	job_table_update(changed);
	job_table_insert(added);
	load->added += list_length(added);
	load->changed += list_length(changed) + list_length(surplus);
	if (!last && store->new_clusters != NIL)
		remember_ids(store);

	MemoryContextSwitchTo(old);
	MemoryContextReset(store->batch_context);
	store->batch = NIL;
	store->batch_bytes = 0;
}

static void
copy_strings(JobStore *store, RunRecord *run)
{
	const char **strings[] = {&run->job_id,	   &run->raw_job_id,  &run->account,
							  &run->user_name, &run->partition,	  &run->qos,
							  &run->state,	   &run->req_tres,	  &run->alloc_tres,
							  &run->node_list, &run->constraints, &run->reservation};
	size_t sizes[lengthof(strings)];
	size_t total = 0;
	char *space;

	for (size_t i = 0; i < lengthof(strings); i++)
		total += sizes[i] = *strings[i] ? strlen(*strings[i]) + 1 : 0;
	space = palloc(total);
	for (size_t i = 0; i < lengthof(strings); space += sizes[i++])
		if (*strings[i])
			*strings[i] = memcpy(space, *strings[i], sizes[i]);
	store->batch_bytes += total;
}

static RunRecord *
add_run(RunSink *sink, const RunRecord *run)
{
	JobStore *store = (JobStore *) sink;
	Load *load = store->load;
	LoadCluster *cluster = load_cluster(load, run->cluster);
	TimestampTz reach = Max(Max(run->end, run->last_seen), Max(run->start, run->submit));
	MemoryContext old;
	Candidate *candidate;

	if (list_length(store->batch) == BATCH_RUNS || store->batch_bytes > BATCH_BYTES)
		write_batch(store, false);

	old = MemoryContextSwitchTo(store->batch_context);
	candidate = palloc(sizeof(Candidate));
	*candidate = (Candidate){.row.run = *run, .line = load->input.line};
	candidate->row.run.cluster = cluster->name;
	copy_strings(store, &candidate->row.run);
	store->batch = lappend(store->batch, candidate);
	MemoryContextSwitchTo(old);

	/* One end far in the future must not hide, for good, that the feed has died. */
	if (reach <= Max(load->as_of, GetCurrentStatementStartTimestamp()) + USECS_PER_DAY)
		cluster->data_through = Max(cluster->data_through, reach);
	load->records++;
	return &candidate->row.run;
}

static void *
begin_jobs(Load *load)
{
	JobStore *store = palloc(sizeof(JobStore));

	*store = (JobStore){.sink = {load->as_of, add_run}, .load = load};
	store->batch_context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare jobs", ALLOCSET_DEFAULT_SIZES);
	return store;
}

static void
end_jobs(Load *load)
{
	write_batch(load->input.records, true);
}

const Store job_store = {"jobs", begin_jobs, end_jobs};
