/*
 * export.h
 *	  Pushing a file's bytes to the reader of its format, as lines, table rows or JSON elements.
 */
#ifndef FAIRSHARE_EXPORT_H
#define FAIRSHARE_EXPORT_H

#include "slurm/input/reader.h"

typedef struct Export Export;

/*
 * "readers" ends with NULL. "columns", if not NULL, names those of a table that has no header.
 *
 * "recognized" is called once input->reader and input->identity are set, which for a file with
 * nothing in it never happens. It sets input->records, or returns false to read no further.
 * "finished" is called after the reader's "end".
 *
 * A file has several parts if its CLUSTER or date lines differ. Both are called for each part.
 */
extern Export *export_begin(Input *input, const Reader *const *readers, const char *columns,
							bool (*recognized)(Input *input), void (*finished)(Input *input));
extern void export_push(Export *export, const char *bytes, size_t length);

/* "whole" is false if the bytes were only the beginning of the file. */
extern void export_end(Export *export, bool whole);

#endif
