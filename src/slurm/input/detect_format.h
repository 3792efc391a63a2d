/*
 * detect_format.h
 *	  Recognising a file's format from its beginning.
 */
#ifndef FAIRSHARE_DETECT_FORMAT_H
#define FAIRSHARE_DETECT_FORMAT_H

#include "slurm/input/table_columns.h"

#define HEAD_BYTES (1024 * 1024)

typedef struct DetectedFormat
{
	bool is_json;		  /* its first element will choose the reader */
	const Reader *reader; /* NULL for JSON, and for a file with nothing in it */
	const Table *table;	  /* NULL unless it is a table */
	int64 header_line;	  /* 0 if the table has no header */
	Identity stated;	  /* by the CLUSTER and date lines above the data */
} DetectedFormat;

/*
 * Looks at the first HEAD_BYTES, and sets input->identity. Raises an error if the file is no
 * export. "readers" and "columns" are as for export_begin().
 */
extern DetectedFormat detect_format(Input *input, Span bytes, const Reader *const *readers,
									const char *columns);

#endif
