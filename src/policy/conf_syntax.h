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

#endif
