/*
 * reader.h
 *	  What every reader of an export is, and what it is given.
 *
 * The bytes of a file are cut into lines, table rows or JSON elements. A
 * reader turns those into records, and leaves them in (or passes them to) input->records.
 */
#ifndef FAIRSHARE_READER_H
#define FAIRSHARE_READER_H

#include "pgtime.h"

#include "slurm/input/json.h"
#include "slurm/input/table.h"

#define MAX_BOUNDED_MB 16

typedef struct Input Input;

/* What the beginning of a file says about it. Either may stay NULL. */
typedef struct Identity
{
	const char *cluster;
	const char *printed_time; /* as printed; see time_parse() */
} Identity;

/*
 * Set the members for lines, for a table or for JSON. Their callbacks run in a context that is
 * emptied afterwards, so what must last goes into input->context, in which "begin" and "end" run.
 */
typedef struct Reader
{
	const char *name;			 /* as the user knows it, such as "sacctmgr show assoc" */
	bool lenient;				 /* a broken line is reported; otherwise it refuses the file */
	bool bounded;				 /* it holds the file in memory, so MAX_BOUNDED_MB applies */
	bool one_cluster;			 /* a row that names another cluster than the first is broken */
	Size state_size;			 /* of input->state, which starts as zeroes */
	void (*begin)(Input *input); /* optional */
	void (*end)(Input *input);	 /* optional */

	/* Lines, without their ends. "head" is a copy of the first megabyte; its lines end in \n. */
	bool (*accepts_text)(char *head, Identity *identity);
	void (*line)(Input *input, char *line);

	/*
	 * A table. "columns" ends with NULL; each entry lists the spellings of one column, such as
	 * "ParentName|Par Name", in which case, blanks and underscores do not count. A name that the
	 * header repeats goes to the next entry that has it. Of the readers that accept a header, the
	 * one that knows most of its columns gets the file.
	 */
	const char *const *columns;
	bool short_rows; /* cells that are missing at the end of a row are empty */
	bool (*accepts_header)(const bool *present);
	void (*header)(Input *input, const bool *present); /* optional; at each header */
	void (*row)(Input *input, const TableRow *row);

	/*
	 * The elements of a JSON array, such as "jobs" or "shares.shares". The first reader that
	 * accepts the first element gets the file. For an empty array that element is NULL, and
	 * "document" tells the kinds apart: see Input.
	 */
	const char *array;
	bool (*accepts_element)(const Json *first, const Json *document); /* optional */
	void (*element)(Input *input, const Json *element);
} Reader;

struct Input
{
	const Reader *reader;
	void *state;		   /* private to the reader */
	void *records;		   /* where the reader puts what it reads; its header says the type */
	MemoryContext context; /* lasts as long as the file is read */
	Identity identity;	   /* for a table or JSON, the cluster of the first row */
	int encoding;

	/*
	 * The JSON object around the array, with every array empty. It is whole in "end"; before
	 * that it has the members that precede the array.
	 */
	const Json *document;

	/* The line, row or element at hand */
	int64 line;
	const char *raw;
	int raw_length;

	/* Supplied by whoever reads the file. A NULL cluster is the file's. */
	pg_tz *(*zone)(Input *input, const char *cluster);
	void (*report)(Input *input, bool rejected, const char *reason);
};

/* The line at hand is broken. Returns only if the reader is lenient. */
extern void input_reject(Input *input, const char *format, ...) pg_attribute_printf(2, 3);

/* Rejects the line at hand if "cluster", which may be NULL, is another than the file's. */
extern bool input_check_cluster(Input *input, const char *cluster);

/* Whether a cell of the column Cluster holds a whole name. It may be NULL. */
extern bool names_cluster(const char *text);

/* Something that the user should know, but that costs no data. */
extern void input_warn(Input *input, const char *format, ...) pg_attribute_printf(2, 3);

/* A copy of the file's bytes as text of this database. */
extern char *input_text(const Input *input, const char *bytes, int length);

/* The beginning of the line at hand, as text of at most "limit" bytes. */
extern char *input_excerpt(const Input *input, int limit);

#endif
