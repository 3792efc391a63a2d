/*
 * json.h
 *	  One parsed JSON value, and Slurm's ways of writing numbers, flags and TRES in it.
 */
#ifndef FAIRSHARE_JSON_H
#define FAIRSHARE_JSON_H

#define JSON_MAX_DEPTH 64

typedef enum JsonKind
{
	JSON_KIND_NULL,
	JSON_KIND_SCALAR,
	JSON_KIND_ARRAY,
	JSON_KIND_OBJECT
} JsonKind;

typedef struct Json
{
	JsonKind kind;
	const char *key;	/* in an object */
	const char *text;	/* of a string, number or boolean */
	struct Json *first; /* of an array's or object's members */
	struct Json *next;
} Json;

/* Returns NULL if the text is not JSON. */
extern Json *json_parse(char *text);

/* Raises an error past JSON_MAX_DEPTH. */
extern void json_check_depth(int depth);

/*
 * These follow a path such as "time.limit" from "json"; "" is the value itself. They take NULL,
 * and treat a value of another kind as missing.
 */
extern const Json *json_find(const Json *json, const char *path);

/* The first member of an array or object: for (m = json_first(...); m; m = m->next) */
extern const Json *json_first(const Json *json, const char *path);

/* NULL if missing or empty. An array gives its members with commas between them. */
extern const char *json_string(const Json *json, const char *path);

/* Plain, quoted or in {"set", "infinite", "number"}. NaN if not set; it may be infinite. */
extern double json_number(const Json *json, const char *path);

/* For one of Slurm's 32-bit fields, whose two highest values mean "not set" and "infinite". */
extern double json_number32(const Json *json, const char *path);

/*
 * A list of {"type", "name", "count"} or of {"name", "value"} as "cpu=4,gres/gpu=1", with memory
 * in MiB and without unknown counts. NULL if nothing is left.
 */
extern char *json_tres(const Json *json, const char *path);

#endif
