/*
 * load.h
 *	  The loading of one file, as the stores see it.
 */
#ifndef FAIRSHARE_LOAD_H
#define FAIRSHARE_LOAD_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

#include "slurm/input/reader.h"

typedef struct Load
{
	Input input; /* first, so that its callbacks can find the load */
	const struct Store *store;

	/* When the file was taken: as given, else as printed in it, else now. Set before "begin". */
	TimestampTz as_of;
	bool force;

	/* The store counts these. */
	int64 records; /* in the file */
	int64 added;
	int64 changed; /* rows that were altered, closed or removed */

	/* Private to load.c, load_cluster.c and load_log.c */
	const char *file_name;
	const char *given_cluster;
	pg_tz *given_zone;
	bool as_of_given;
	List *clusters; /* of LoadCluster */
	struct LoadCluster *file_cluster;
	List *problems;	   /* the first ones */
	int64 all_records; /* in the parts of the file that are over */
	int64 rejected;
	int64 warnings;
} Load;

/* Both run in input.context. Whatever raises an error undoes the whole load. */
typedef struct Store
{
	const char *kind;			/* "jobs", "tree", "policy", "shares", "queue"... */
	void *(*begin)(Load *load); /* returns input.records */
	void (*end)(Load *load);	/* after the reader's "end" */
} Store;

typedef struct Format
{
	const Reader *reader;
	const Store *store;
} Format;

/* Ends with a NULL reader. */
extern const Format load_formats[];

typedef struct LoadCluster
{
	const char *name;
	pg_tz *zone;			  /* NULL if unknown */
	TimestampTz data_through; /* a store of jobs raises it */
} LoadCluster;

/*
 * The cluster that a record belongs to, created if need be and locked against other loads. "name"
 * is NULL or empty if the record names none.
 */
extern LoadCluster *load_cluster(Load *load, const char *name);

#endif
