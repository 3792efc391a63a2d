/*
 * association_columns.c
 *	  The columns that name an association, for every function that returns one.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/server/statement.h"
#include "pg/site/association_columns.h"

text *
association_key(MemoryContext context, const char *cluster, const char *account, const char *user,
				const char *partition)
{
	const char *names[] = {cluster, account, user, user ? partition : NULL, NULL};
	size_t room = VARHDRSZ;
	text *key;
	char *end;

	for (const char **name = names; *name; name++)
		room += 2 * strlen(*name) + 1;
	key = MemoryContextAlloc(context, room);
	end = VARDATA(key);
	for (const char **name = names; *name; name++)
	{
		for (const char *c = *name; *c; c++)
		{
			if (*c == '/' || *c == '\\')
				*end++ = '\\';
			*end++ = *c;
		}
		*end++ = '/';
	}
	SET_VARSIZE(key, end - 1 - (char *) key);
	return key;
}

PG_FUNCTION_INFO_V1(fairshare_association_key);
Datum
fairshare_association_key(PG_FUNCTION_ARGS)
{
	const char *names[4];

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_NULL();
	for (int i = 0; i < 4; i++)
	{
		names[i] = ARG_STRING(i);
		if (i >= 2 && names[i] && *names[i] == '\0')
			names[i] = NULL;
	}
	PG_RETURN_TEXT_P(association_key(CurrentMemoryContext, names[0], names[1], names[2], names[3]));
}

void
result_association_key(ResultSet *result, const Site *site, const TreeNode *node)
{
	result_datum(result,
				 PointerGetDatum(association_key(result->scratch, site->cluster, node->account,
												 node->user, node->partition)),
				 false);
}

void
result_names(ResultSet *result, const Site *site, const TreeNode *node)
{
	result_text(result, site->cluster);
	result_text(result, node->account);
	result_text(result, node->user);
	result_text(result, node->partition);
}

void
result_shares(ResultSet *result, const TreeNode *node)
{
	result_datum(result, Int64GetDatum(node->shares),
				 node->parent == NO_NODE || node->shares == SHARES_PARENT);
}
