/*
 * json.c
 *	  One parsed JSON value, and Slurm's ways of writing numbers, flags and TRES in it.
 */
#include "postgres.h"

#include <math.h>

#include "common/jsonapi.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/float.h"

#include "base/compat.h"
#include "slurm/input/json.h"
#include "slurm/input/no_value.h"

#define MAX_VALUES 1000000 /* about 100 MB */

/* Builds the tree from the parser's events. */
typedef struct Builder
{
	Json **next[JSON_MAX_DEPTH + 1]; /* at each depth, where the next value is linked in */
	int depth;
	int values;
	const char *key;
} Builder;

static Json *
add_value(Builder *builder, JsonKind kind, const char *text)
{
	Json *json = palloc(sizeof(Json));

	if (++builder->values > MAX_VALUES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a JSON element has more values than the limit of %d", MAX_VALUES));
	*json = (Json){kind, builder->key, text, NULL, NULL};
	builder->key = NULL;
	*builder->next[builder->depth] = json;
	builder->next[builder->depth] = &json->next;
	return json;
}

static void
open_container(Builder *builder, JsonKind kind)
{
	Json *json = add_value(builder, kind, NULL);

	json_check_depth(++builder->depth);
	builder->next[builder->depth] = &json->first;
}

static JSON_ACTION
on_object(void *builder)
{
	open_container(builder, JSON_KIND_OBJECT);
	JSON_ACTION_DONE;
}

static JSON_ACTION
on_array(void *builder)
{
	open_container(builder, JSON_KIND_ARRAY);
	JSON_ACTION_DONE;
}

static JSON_ACTION
on_close(void *builder)
{
	((Builder *) builder)->depth--;
	JSON_ACTION_DONE;
}

/* NOLINTBEGIN(readability-non-const-parameter): the parser fixes these types */
static JSON_ACTION
on_key(void *builder, char *key, bool is_null)
{
	((Builder *) builder)->key = key;
	JSON_ACTION_DONE;
}

static JSON_ACTION
on_scalar(void *builder, char *token, JsonTokenType type)
{
	add_value(builder, type == JSON_TOKEN_NULL ? JSON_KIND_NULL : JSON_KIND_SCALAR,
			  type == JSON_TOKEN_NULL ? NULL : token);
	JSON_ACTION_DONE;
}
/* NOLINTEND(readability-non-const-parameter) */

void
json_check_depth(int depth)
{
	if (depth > JSON_MAX_DEPTH)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("JSON is nested deeper than the limit of %d levels", JSON_MAX_DEPTH));
}

Json *
json_parse(char *text)
{
	Json *root = NULL;
	Builder builder = {.next = {&root}};
	JsonSemAction actions = {.semstate = &builder,
							 .object_start = on_object,
							 .object_end = on_close,
							 .array_start = on_array,
							 .array_end = on_close,
							 .object_field_start = on_key,
							 .scalar = on_scalar};
	JsonLexContext *lexer = json_lexer(text, (int) strlen(text), GetDatabaseEncoding());

	return pg_parse_json(lexer, &actions) == JSON_SUCCESS ? root : NULL;
}

const Json *
json_find(const Json *json, const char *path)
{
	while (json && *path)
	{
		size_t length = strcspn(path, ".");

		json = json->kind == JSON_KIND_OBJECT ? json->first : NULL;
		while (json && (json->key[0] != path[0] || strncmp(json->key, path, length) != 0 ||
						json->key[length] != '\0'))
			json = json->next;
		path += length + (path[length] == '.');
	}
	return json;
}

const Json *
json_first(const Json *json, const char *path)
{
	json = json_find(json, path);
	return json ? json->first : NULL;
}

const char *
json_string(const Json *json, const char *path)
{
	StringInfoData list;

	json = json_find(json, path);
	if (json == NULL || json->kind != JSON_KIND_ARRAY)
		return json && json->text && json->text[0] ? json->text : NULL;

	initStringInfo(&list);
	for (const Json *member = json->first; member; member = member->next)
		if (member->text)
			appendStringInfo(&list, "%s%s", list.len > 0 ? "," : "", member->text);
	return list.len > 0 ? list.data : NULL;
}

static bool
has_text(const Json *json, const char *path, const char *text)
{
	json = json_find(json, path);
	return json && json->text && strcmp(json->text, text) == 0;
}

double
json_number(const Json *json, const char *path)
{
	double number;
	char *rest;

	json = json_find(json, path);
	if (json && json->kind == JSON_KIND_OBJECT)
	{
		if (has_text(json, "infinite", "true"))
			return get_float8_infinity();
		json = has_text(json, "set", "false") ? NULL : json_find(json, "number");
	}
	if (json == NULL || json->text == NULL)
		return get_float8_nan();
	number = strtod(json->text, &rest);
	return rest == json->text || *rest ? get_float8_nan() : number;
}

double
json_number32(const Json *json, const char *path)
{
	double number = json_number(json, path);

	return number == NO_VALUE_32   ? get_float8_nan()
		   : number == INFINITE_32 ? get_float8_infinity()
								   : number;
}

char *
json_tres(const Json *json, const char *path)
{
	StringInfoData list;

	initStringInfo(&list);
	for (const Json *tres = json_first(json, path); tres; tres = tres->next)
	{
		const char *type = json_string(tres, "type");
		const char *name = json_string(tres, "name");
		double count = json_number(tres, type ? "count" : "value");

		if ((type || name) && count >= 0 && count < NO_VALUE_64)
			appendStringInfo(&list, "%s%s%s%s=%.17g", list.len > 0 ? "," : "", type ? type : "",
							 type && name ? "/" : "", name ? name : "", count);
	}
	return list.len > 0 ? list.data : NULL;
}
