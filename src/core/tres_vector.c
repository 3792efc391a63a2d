/*
 * tres_vector.c
 *	  TRES counts as arrays of numbers, for code that reads the same lists again and again.
 */
#include "postgres.h"

#include "nodes/pg_list.h"

#include "base/bytes_map.h"
#include "core/tres.h"
#include "core/tres_vector.h"

struct TresNames
{
	MemoryContext context;
	List *names;	   /* by number */
	BytesMap *numbers; /* by name */
	BytesMap *vectors; /* by text */
};

TresNames *
tres_names_create(void)
{
	static const char *const first[] = {
		[TRES_CPU] = "cpu", [TRES_MEM] = "mem", [TRES_NODE] = "node", [TRES_BILLING] = "billing"};
	TresNames *names = palloc(sizeof(TresNames));

	*names = (TresNames){CurrentMemoryContext, NIL, bytes_map_create(sizeof(int)),
						 bytes_map_create(sizeof(TresVector *))};
	for (size_t i = 0; i < lengthof(first); i++)
		tres_number(names, first[i], (int) strlen(first[i]));
	return names;
}

int
tres_number(TresNames *names, const char *name, int length)
{
	char lower[TRES_MAX_NAME + 1];
	const char *key = lower;
	MemoryContext old;
	int *number;

	length = Min(length, TRES_MAX_NAME);
	for (int i = 0; i < length; i++)
		lower[i] = (char) pg_ascii_tolower(name[i]);
	lower[length] = '\0';
	number = bytes_map_find(names->numbers, key, length + 1);
	if (number)
		return *number;

	if (list_length(names->names) == TRES_MAX_NAMES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the jobs and the policy name more than %d TRES", TRES_MAX_NAMES));
	number = bytes_map_add(names->numbers, &key, length + 1);
	*number = list_length(names->names);
	old = MemoryContextSwitchTo(names->context);
	names->names = lappend(names->names, unconstify(char *, key));
	MemoryContextSwitchTo(old);
	return *number;
}

const char *
tres_name(const TresNames *names, int number)
{
	return list_nth(names->names, number);
}

int
tres_name_count(const TresNames *names)
{
	return list_length(names->names);
}

/* The number of gres/gpu for gres/gpu:a100, unless the list has a count of its own for that. */
static int
untyped_number(TresNames *names, const TresList *list, const Tres *tres)
{
	const char *colon = memchr(tres->name, ':', tres->length);
	int length = colon ? (int) (colon - tres->name) : 0;

	return colon && !tres_find(list, tres->name, length) ? tres_number(names, tres->name, length)
														 : -1;
}

static TresVector *
vector_parse(TresNames *names, const char *text)
{
	TresList list;
	int numbers[TRES_MAX];
	int untyped[TRES_MAX];
	int width = 0;
	TresVector *vector;

	tres_parse(text, TRES_COUNTS, &list);
	for (int i = 0; i < list.count; i++)
	{
		numbers[i] = tres_number(names, list.items[i].name, list.items[i].length);
		untyped[i] = untyped_number(names, &list, &list.items[i]);
		width = Max(width, Max(numbers[i], untyped[i]) + 1);
	}
	vector = MemoryContextAllocZero(names->context,
									offsetof(TresVector, counts) + width * sizeof(double));
	vector->width = width;
	for (int i = 0; i < list.count; i++)
	{
		vector->counts[numbers[i]] = list.items[i].value;
		if (untyped[i] >= 0)
			vector->counts[untyped[i]] += list.items[i].value;
	}
	return vector;
}

const TresVector *
tres_vector(TresNames *names, const char *text)
{
	const char *key = text ? text : "";
	TresVector **kept = bytes_map_enter(names->vectors, key, (int) strlen(key), NULL);

	if (*kept == NULL)
		*kept = vector_parse(names, text);
	return *kept;
}
