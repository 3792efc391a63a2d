/*
 * conf_syntax.h
 *	  The Key=value words of slurm.conf's syntax, for configuration files and what-ifs alike.
 */
#ifndef FAIRSHARE_CONF_SYNTAX_H
#define FAIRSHARE_CONF_SYNTAX_H

#include "nodes/pg_list.h"

typedef struct ConfWord
{
	char *key;
	char op;	 /* '=', '+' for +=, '-' for -=, or 0 for a bare word, which has no value */
	char *value; /* without its quotes */
} ConfWord;

/*
 * Returns the ConfWords of the record at *cursor, NIL if it is blank, and moves past it. A record
 * ends at a new line that no backslash continues, and at "separator" unless that is 0.
 */
extern List *conf_next_record(const char **cursor, char separator);

/* The strings of a value such as "FAIR_TREE, MAX_TRES", between commas or blanks. */
extern List *split_words(const char *text);

/*
 * A whole number as slurm.conf may write it: 100k is 102400, 0x10 and 020 are 16, and UNLIMITED is
 * the largest that 32 bits hold. Returns false for anything else.
 */
extern bool conf_parse_count(const char *text, double *count);

#endif
