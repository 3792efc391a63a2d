/*
 * source.c
 *		Reads a file of any size in constant memory.
 */
#include "postgres_fe.h"

#include "cli/message.h"
#include "cli/source.h"

/* No character grows more than this in UTF-8. */
#define MAX_GROWTH 4

static bool
fill(Source *source, StringInfo buffer)
{
	size_t length;

	enlargeStringInfo(buffer, CHUNK_SIZE);
	length = fread(buffer->data + buffer->len, 1, CHUNK_SIZE, source->file);
	if (ferror(source->file))
	{
		report_error("could not read \"%s\": %m", source->name);
		return false;
	}
	buffer->len += (int) length;
	buffer->data[buffer->len] = '\0';
	source->bytes_read += (int64) length;
	source->is_last = feof(source->file);
	return true;
}

/* A character that the end of the chunk cuts in two waits for the next. */
static bool
convert(Source *source)
{
	StringInfo raw = &source->unconverted;
	char *in = raw->data;
	size_t in_left = raw->len;
	size_t out_left = MAX_GROWTH * in_left;
	char *out;

	enlargeStringInfo(&source->chunk, (int) out_left);
	out = source->chunk.data;
	if (iconv(source->converter, &in, &in_left, &out, &out_left) == (size_t) -1 &&
		(errno != EINVAL || source->is_last))
	{
		report_error("%s: byte " INT64_FORMAT " is not valid in the encoding given", source->name,
					 source->bytes_read - (int64) in_left + 1);
		return false;
	}
	*out = '\0';
	source->chunk.len = (int) (out - source->chunk.data);
	memmove(raw->data, in, in_left);
	raw->len = (int) in_left;
	return true;
}

bool
source_next(Source *source)
{
	resetStringInfo(&source->chunk);
	if (source->is_converted)
		return fill(source, &source->unconverted) && convert(source);
	return fill(source, &source->chunk);
}

Source *
source_open(const char *name, FILE *file, const char *encoding)
{
	Source *source = pg_malloc0(sizeof(Source));

	source->name = name;
	source->file = file;
	initStringInfo(&source->chunk);
	initStringInfo(&source->unconverted);
	if (fstat(fileno(file), &source->status) != 0)
		fail("could not examine \"%s\": %m", name);
	if (encoding)
	{
		source->is_converted = true;
		source->converter = iconv_open("UTF-8", encoding);
		if (source->converter == (iconv_t) -1)
		{
			report_error("unknown encoding \"%s\"", encoding);
			fail_with_hint("Examples are LATIN1, WINDOWS-1252 and UTF-16; \"iconv -l\" lists all.");
		}
	}
	if (source_next(source))
		return source;
	source_close(source);
	return NULL;
}

void
source_close(Source *source)
{
	if (source->is_converted)
		iconv_close(source->converter);
	(void) fclose(source->file);
	pfree(source->chunk.data);
	pfree(source->unconverted.data);
	pg_free(source);
}
