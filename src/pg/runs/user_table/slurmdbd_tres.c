/*
 * slurmdbd_tres.c
 *	  TRES lists as slurmdbd stores them, by number, in the spelling of sacct.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/jsonb.h"

#include "base/compat.h"

/* Counts from here up, such as 18446744073709551614, mean "unknown". */
#define UNKNOWN_COUNT_DIGITS 20

PG_FUNCTION_INFO_V1(fairshare_named_tres);
Datum
fairshare_named_tres(PG_FUNCTION_ARGS)
{
	char *list = text_to_cstring(PG_GETARG_TEXT_PP(0));
	Jsonb *names = PG_GETARG_JSONB_P(1);
	char *rest = NULL;
	StringInfoData named;

	if (!JB_ROOT_IS_OBJECT(names))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("TRES names must be a JSON object"));

	initStringInfo(&named);
	for (char *item = strtok_r(list, ",", &rest); item; item = strtok_r(NULL, ",", &rest))
	{
		int id_length = (int) strcspn(item, "=");
		JsonbValue name;

		if (item[id_length] == '\0' ||
			!getKeyJsonValueFromContainer(&names->root, item, id_length, &name) ||
			name.type != jbvString)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("\"%s\" is not a count of a TRES in tres_table", item));
		if (strlen(item + id_length + 1) >= UNKNOWN_COUNT_DIGITS)
			continue;
		if (named.len > 0)
			appendStringInfoChar(&named, ',');
		appendBinaryStringInfo(&named, name.val.string.val, name.val.string.len);
		appendStringInfoString(&named, item + id_length);
	}
	if (named.len == 0)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(cstring_to_text_with_len(named.data, named.len));
}
