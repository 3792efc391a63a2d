/*
 * field.h
 *	  One value of an export, checked and brought into a single spelling.
 */
#ifndef FAIRSHARE_FIELD_H
#define FAIRSHARE_FIELD_H

#include "base/key_names.h"
#include "slurm/input/reader.h"

#define FIELD_MAX_NAME 512 /* bytes; three of them fit an index entry */

typedef enum FieldKind
{
	FIELD_NAME,
	FIELD_TEXT,
	FIELD_COUNT,	/* 0 to 2^32 - 1; -1 and the words for no limit give NULL */
	FIELD_INTEGER,	/* with a sign */
	FIELD_SHARES,	/* a count; "parent" gives NULL */
	FIELD_TOTAL,	/* an amount that Slurm prints without its fraction */
	FIELD_AMOUNT,	/* a finite number, not negative */
	FIELD_RATIO,	/* the same, but it may be infinite */
	FIELD_DURATION, /* gives seconds; NULL without a limit */
	FIELD_TIME,		/* gives ISO 8601 */
	FIELD_TRES,
	FIELD_TRES_LIMITS,
	FIELD_TRES_WEIGHTS
} FieldKind;

typedef struct Field
{
	const char *name; /* ours */
	const char *keys; /* Slurm's, with "|" between them */
	FieldKind kind;
	const char *initial; /* Slurm's default */
} Field;

/*
 * Sets *value to a new string, to NULL, or to the field's default if "text" is NULL or empty.
 * Returns false after input_reject().
 */
extern bool field_read(Input *input, const Field *field, const char *text, const char **value);

/*
 * Continues a hash over a row. Such hashes are stored, so a field counts by its name and only if it
 * has a value: one that a later version adds leaves the hash of a file without it as it was.
 */
extern uint64 hash_fields(uint64 hash, const Field *fields, const char *const *values, int count);

/* Frees *value, and makes it a copy of "text". Either may be NULL. */
extern void replace_value(MemoryContext context, const char **value, const char *text);

/* A number of a JSON export as field_read() takes it; NULL if it is not set. */
extern const char *json_number_text(const Json *json, const char *path);

#endif
