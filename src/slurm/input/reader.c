/*
 * reader.c
 *	  What every reader of an export is given: its bytes as text, and a way to complain.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "base/key_names.h"
#include "slurm/input/reader.h"

#define MAX_REASON 400

static void report(Input *input, bool rejected, const char *format, va_list args)
	pg_attribute_printf(3, 0);

static void
report(Input *input, bool rejected, const char *format, va_list args)
{
	char reason[MAX_REASON + MAX_MULTIBYTE_CHAR_LEN + 1];

	vsnprintf(reason, sizeof(reason), format, args);
	reason[pg_mbcliplen(reason, (int) strlen(reason), MAX_REASON)] = '\0';
	if (rejected && !(input->reader && input->reader->lenient))
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT), errmsg("%s", reason));
	input->report(input, rejected, reason);
}

void
input_reject(Input *input, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	report(input, true, format, args);
	va_end(args);
}

void
input_warn(Input *input, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	report(input, false, format, args);
	va_end(args);
}

char *
input_text(const Input *input, const char *bytes, int length)
{
	StringInfoData text;

	initStringInfo(&text);
	while (length > 0)
	{
		int valid = pg_encoding_verifymbstr(input->encoding, bytes, length);
		const char *converted = pg_any_to_server(bytes, valid, input->encoding);

		appendBinaryStringInfo(&text, converted,
							   converted == bytes ? valid : (int) strlen(converted));
		if (valid == length)
			break;
		appendStringInfoString(&text, GetDatabaseEncoding() == PG_UTF8 ? "\xEF\xBF\xBD" : "?");
		bytes += valid + 1;
		length -= valid + 1;
	}
	return text.data;
}

char *
input_excerpt(const Input *input, int limit)
{
	char *text = input_text(input, input->raw, Min(input->raw_length, 2 * limit));

	text[pg_mbcliplen(text, (int) strlen(text), limit)] = '\0';
	return text;
}

bool
input_check_cluster(Input *input, const char *cluster)
{
	const char *first = input->identity.cluster;

	if (first == NULL || !names_cluster(cluster) || strcmp(cluster, first) == 0)
		return true;
	input_reject(
		input,
		"the row is of cluster \"%s\", not \"%s\"; in a federation, run %s with --local or -M",
		cluster, first, input->reader->name);
	return false;
}

bool
names_cluster(const char *text)
{
	return text && text[0] && text[strlen(text) - 1] != '+' && !key_is_one_of(text, "N/A|(null)");
}
