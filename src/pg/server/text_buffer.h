/*
 * text_buffer.h
 *	  C strings from text columns without an allocation for each, for scans of millions of rows.
 */
#ifndef FAIRSHARE_TEXT_BUFFER_H
#define FAIRSHARE_TEXT_BUFFER_H

#include "fmgr.h"
#include "lib/stringinfo.h"

#include "base/compat.h"

/* Appends the text and its terminator. Returns where it begins, or -1 if it is NULL or empty. */
static inline int
append_text(StringInfo buffer, Datum datum, bool is_null)
{
	text *stored = (text *) DatumGetPointer(datum);
	text *value = stored;
	int offset = buffer->len;
	int length;

	if (is_null)
		return -1;
	if (unlikely(VARATT_IS_COMPRESSED(stored) || VARATT_IS_EXTERNAL(stored)))
		value = DatumGetTextPP(datum);
	length = (int) VARSIZE_ANY_EXHDR(value);
	if (unlikely(offset + length + 1 >= buffer->maxlen))
		enlargeStringInfo(buffer, length + 1);
	memcpy(buffer->data + offset, VARDATA_ANY(value), length);
	buffer->data[offset + length] = '\0';
	buffer->len += length + 1;
	if (unlikely(value != stored))
		pfree(value);
	return length > 0 ? offset : -1;
}

/* Appends a string and its terminator; NULL as "". */
static inline void
append_string(StringInfo buffer, const char *string)
{
	appendBinaryStringInfo(buffer, string ? string : "", (int) strlen(string ? string : "") + 1);
}

/* Steps over one that append_string() wrote. */
static inline const char *
step_over_string(const char **cursor)
{
	const char *string = *cursor;

	*cursor += strlen(string) + 1;
	return string;
}

#endif
