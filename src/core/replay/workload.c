/*
 * workload.c
 *	  The recorded jobs that a replay runs again.
 */
#include "postgres.h"

#include <math.h>

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "base/bytes_map.h"
#include "core/queue/queue_order.h"
#include "core/replay/workload.h"

/* An id without this bit is the job's number. With it, the rest is an offset among the texts. */
#define ID_IS_TEXT 0x80000000U
#define NO_ID PG_UINT32_MAX
#define LONGEST_NUMERIC_ID 9

typedef struct WorkloadIndex
{
	MemoryContext context;
	size_t capacity;
	BytesMap *kinds; /* the values of these four are numbers */
	BytesMap *owners;
	BytesMap *users;
	BytesMap *node_lists;
	StringInfoData key;
	StringInfoData id_texts;
} WorkloadIndex;

Workload *
workload_create(void)
{
	Workload *workload = palloc0(sizeof(Workload));
	WorkloadIndex *index = palloc(sizeof(WorkloadIndex));

	*index = (WorkloadIndex){.context = CurrentMemoryContext,
							 .capacity = 1024,
							 .kinds = bytes_map_create(sizeof(int)),
							 .owners = bytes_map_create(sizeof(int)),
							 .users = bytes_map_create(sizeof(int)),
							 .node_lists = bytes_map_create(sizeof(int))};
	initStringInfo(&index->key);
	initStringInfo(&index->id_texts);
	workload->index = index;
	workload->jobs = palloc(index->capacity * sizeof(RecordedJob));
	workload->names = tres_names_create();
	workload->node_lists = list_make1(NULL);
	return workload;
}

/* Makes a key of strings, each with its final zero. NULL is written as "". */
static void
write_key(StringInfo key, const char *const *strings, int count)
{
	resetStringInfo(key);
	for (int i = 0; i < count; i++)
	{
		const char *string = strings[i] ? strings[i] : "";

		appendBinaryStringInfo(key, string, (int) strlen(string) + 1);
	}
}

/* Returns the first string of a key, or NULL for "", and moves past it. */
static const char *
read_key(const char **key)
{
	const char *string = *key;

	*key += strlen(string) + 1;
	return *string ? string : NULL;
}

/* The number of a key. A new key gets the number "next", and *kept points to its lasting copy. */
static int
number_of(BytesMap *map, const StringInfoData *key, int next, const char **kept)
{
	int *number = bytes_map_find(map, key->data, key->len);

	*kept = NULL;
	if (number)
		return *number;
	*kept = key->data;
	return *(int *) bytes_map_add(map, kept, key->len) = next;
}

static int
add_kind(Workload *workload, const JobRecord *record)
{
	const Run *run = record->run;
	const char *strings[] = {run->partition,	  run->qos,
							 run->alloc_tres,	  record->req_tres,
							 record->constraints, record->reservation};
	double numbers[] = {run->billing, run->usage_factor, (double) record->nice,
						run->start != SECONDS_MAX};
	WorkloadIndex *index = workload->index;
	const char *key;
	JobKind *kind;
	int number;

	write_key(&index->key, strings, lengthof(strings));
	appendBinaryStringInfo(&index->key, (const char *) numbers, sizeof(numbers));
	number = number_of(index->kinds, &index->key, list_length(workload->kinds), &key);
	if (key == NULL)
		return number;

	kind = palloc(sizeof(JobKind));
	*kind =
		(JobKind){.billing = run->billing, .usage_factor = run->usage_factor, .nice = record->nice};
	kind->has_run = run->start != SECONDS_MAX;
	kind->partition = read_key(&key);
	kind->qos = read_key(&key);
	kind->alloc_tres = read_key(&key);
	kind->req_tres = read_key(&key);
	kind->constraints = read_key(&key);
	kind->reservation = read_key(&key);
	kind->allocated = tres_vector(workload->names, kind->alloc_tres);
	kind->requested =
		kind->req_tres ? tres_vector(workload->names, kind->req_tres) : kind->allocated;
	if (kind->alloc_tres == NULL && run->alloc_tres)
		kind->alloc_tres = "";
	workload->kinds = lappend(workload->kinds, kind);
	return number;
}

static int
add_owner(Workload *workload, const Run *run)
{
	const char *strings[] = {run->account, run->user, run->partition};
	WorkloadIndex *index = workload->index;
	const char *key;
	JobOwner *owner;
	int number;

	write_key(&index->key, strings, lengthof(strings));
	number = number_of(index->owners, &index->key, list_length(workload->owners), &key);
	if (key == NULL)
		return number;

	owner = palloc(sizeof(JobOwner));
	owner->account = key;
	read_key(&key);
	owner->user = key;
	read_key(&key);
	owner->partition = read_key(&key);
	write_key(&index->key, &run->user, 1);
	owner->user_number = number_of(index->users, &index->key, number, &key);
	workload->owners = lappend(workload->owners, owner);
	return number;
}

static int
add_node_list(Workload *workload, const char *node_list)
{
	WorkloadIndex *index = workload->index;
	const char *key;
	int number;

	if (node_list == NULL)
		return 0;
	write_key(&index->key, &node_list, 1);
	number = number_of(index->node_lists, &index->key, list_length(workload->node_lists), &key);
	if (key)
		workload->node_lists = lappend(workload->node_lists, unconstify(char *, key));
	return number;
}

static uint32
add_id(StringInfo texts, const char *id)
{
	uint32 offset = texts->len;
	size_t length;

	if (id == NULL)
		return NO_ID;
	length = strlen(id);
	if (length <= LONGEST_NUMERIC_ID && *id > '0' && strspn(id, "0123456789") == length)
		return (uint32) strtoul(id, NULL, 10);
	appendBinaryStringInfo(texts, id, (int) length + 1);
	return offset | ID_IS_TEXT;
}

void
workload_add(Workload *workload, const JobRecord *record)
{
	WorkloadIndex *index = workload->index;
	MemoryContext old = MemoryContextSwitchTo(index->context);
	const Run *run = record->run;

	if (workload->count == WORKLOAD_MAX_JOBS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a replay can have at most %d jobs", WORKLOAD_MAX_JOBS),
				errhint("Give a shorter period."));
	if ((size_t) workload->count == index->capacity)
		workload->jobs =
			repalloc_huge(workload->jobs, (index->capacity *= 2) * sizeof(RecordedJob));
	workload->jobs[workload->count++] =
		(RecordedJob){.submit = job_time(record->submit),
					  .eligible = job_time(record->eligible),
					  .start = job_time(run->start),
					  .end = job_time(run->end),
					  .time_limit = job_time(run->time_limit),
					  .kind = add_kind(workload, record),
					  .owner = add_owner(workload, run),
					  .node_list = add_node_list(workload, record->node_list),
					  .id = add_id(&index->id_texts, record->id)};
	MemoryContextSwitchTo(old);
}

static const char *
id_text(const Workload *workload, const RecordedJob *job)
{
	return job->id == NO_ID ? "" : workload->index->id_texts.data + (job->id & ~ID_IS_TEXT);
}

char *
workload_job_id(const Workload *workload, const RecordedJob *job)
{
	if (job->id == NO_ID)
		return NULL;
	return job->id & ID_IS_TEXT ? pstrdup(id_text(workload, job)) : psprintf("%u", job->id);
}

/* The order does not depend on that of the table's rows, so neither does a replay. */
static inline int
compare_jobs(const RecordedJob *a, const RecordedJob *b, const Workload *workload)
{
	int order = 0;

	if (a->eligible != b->eligible)
		return a->eligible < b->eligible ? -1 : 1;
	if (a->submit != b->submit)
		return a->submit < b->submit ? -1 : 1;
	if (a->id != b->id)
		order = a->id & b->id & ID_IS_TEXT
					? job_id_compare(id_text(workload, a), id_text(workload, b))
					: (a->id < b->id ? -1 : 1);
	if (order != 0)
		return order;
	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->end != b->end)
		return a->end < b->end ? -1 : 1;
	return strcmp(workload_owner(workload, a)->user, workload_owner(workload, b)->user);
}

#define ST_SORT sort_jobs
#define ST_ELEMENT_TYPE RecordedJob
#define ST_COMPARE(a, b, workload) compare_jobs(a, b, workload)
#define ST_COMPARE_ARG_TYPE const Workload
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

void
workload_finish(Workload *workload)
{
	double runtimes = 0;
	double parts = 0;
	int ended = 0;
	int limited = 0;

	sort_jobs(workload->jobs, workload->count, workload);
	for (const RecordedJob *job = workload->jobs; job < workload->jobs + workload->count; job++)
	{
		workload->has_eligible_times |= job->eligible != job->submit;
		if (!job_ran(job) || job->end == NO_TIME)
			continue;
		runtimes += job->end - job->start;
		ended++;
		if (job->time_limit != NO_TIME)
		{
			parts += fmin((double) (job->end - job->start) / job->time_limit, 1);
			limited++;
		}
	}
	workload->limit_used = limited ? parts / limited : 1;
	workload->mean_runtime = ended ? (Seconds) (runtimes / ended) : SECS_PER_HOUR;
}

Run
workload_run(const Workload *workload, const RecordedJob *job)
{
	const JobKind *kind = workload_kind(workload, job);
	const JobOwner *owner = workload_owner(workload, job);

	return (Run){.account = owner->account,
				 .user = owner->user,
				 .partition = kind->partition,
				 .qos = kind->qos,
				 .alloc_tres = kind->alloc_tres,
				 .billing = kind->billing,
				 .usage_factor = kind->usage_factor,
				 .start = SECONDS_MAX,
				 .end = SECONDS_MAX,
				 .last_seen = SECONDS_MAX,
				 .time_limit = job_seconds(job->time_limit)};
}

Seconds
workload_runtime(const Workload *workload, const RecordedJob *job)
{
	Seconds so_far = job_ran(job) ? Max(workload->known_until - job->start, 0) : 0;

	if (job->end != NO_TIME)
		return job_ran(job) ? job->end - job->start : 0;
	if (job->time_limit == NO_TIME)
		return so_far + workload->mean_runtime;
	return so_far + (Seconds) (workload->limit_used * (double) Max(job->time_limit - so_far, 0));
}

double
kind_cpus(const JobKind *kind)
{
	double cpus = tres_at(kind->allocated, TRES_CPU);

	if (cpus == 0)
		cpus = isnan(kind->billing) ? tres_at(kind->allocated, TRES_BILLING) : kind->billing;
	return Max(ceil(cpus), 1);
}
