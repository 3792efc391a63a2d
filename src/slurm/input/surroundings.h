/*
 * surroundings.h
 *	  The lines that stand around a command's data in a terminal or a file.
 */
#ifndef FAIRSHARE_SURROUNDINGS_H
#define FAIRSHARE_SURROUNDINGS_H

#include "slurm/input/lines.h"

typedef enum LineKind
{
	LINE_DATA,
	LINE_PROMPT,  /* a shell's, with or without a command; or the ``` around a paste */
	LINE_CLUSTER, /* "CLUSTER: name", which -M prints */
	LINE_DATE	  /* "Thu Jan 01 10:00:00 2026", which -l and --iterate print */
} LineKind;

/* Sets *value to the cluster's name or to the date. */
extern LineKind line_kind(Span line, Span *value);

/* Whether the line is one such as "sacct: error: ...", which 2>&1 puts among the data. */
extern bool line_is_message(Span line);

/* The same, and reports it if it is. */
extern bool line_report_message(Input *input, Span line);

#endif
