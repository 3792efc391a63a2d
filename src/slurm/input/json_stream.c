/*
 * json_stream.c
 *	  Cutting a JSON document of any size into the elements of its one large array.
 *
 * This follows only strings and brackets. Each element, and the document without them, goes to the
 * server's parser. Documents may follow one another, with a command's messages between them.
 */
#include "postgres.h"

#include <ctype.h>

#include "miscadmin.h"
#include "utils/memutils.h"

#include "slurm/input/field.h"
#include "slurm/input/json_stream.h"
#include "slurm/input/surroundings.h"

#define MAX_ELEMENT_MB 8 /* without white space */
#define MAX_LIST_MB 4	 /* a job's steps after these, some 3,000, are left out */
#define MAX_ARRAY_PATH 64
#define MAX_TEXT_BETWEEN 1024

struct JsonStream
{
	Input *input;
	const Reader *const *readers;
	bool (*choose)(void *arg, const Reader *reader);
	void *arg;
	const Reader *reader;
	bool stopped;

	int64 line;
	bool in_string;
	bool escaped;
	bool in_bare_word; /* Infinity or NaN, which is no JSON until it is quoted */
	int depth;
	char closers[JSON_MAX_DEPTH + 1];

	StringInfoData document;   /* or the text between two documents */
	int string_start;		   /* in it, of the last string */
	char path[MAX_ARRAY_PATH]; /* of the object that is open at depth 2 */
	const char *array;		   /* the path of the large array, once it was seen */
	int array_depth;		   /* 0 outside it */
	StringInfoData element;
	int64 element_line;
	int kept_length; /* of the element, while the rest of a long list is passed over; else 0 */
	bool shortened;

	MemoryContext scratch;
	MemoryContext document_context;
};

JsonStream *
json_stream_begin(Input *input, const Reader *const *readers,
				  bool (*choose)(void *arg, const Reader *reader), void *arg)
{
	JsonStream *stream = palloc(sizeof(JsonStream));

	*stream =
		(JsonStream){.input = input, .readers = readers, .choose = choose, .arg = arg, .line = 1};
	initStringInfo(&stream->document);
	initStringInfo(&stream->element);
	stream->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare element", ALLOCSET_DEFAULT_SIZES);
	stream->document_context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare document", ALLOCSET_DEFAULT_SIZES);
	return stream;
}

static void
set_place(Input *input, int64 line, const StringInfoData *text)
{
	input->line = line;
	input->raw = text ? text->data : NULL;
	input->raw_length = text ? text->len : 0;
}

/* Parses the document as far as it has come. */
static void
parse_document(JsonStream *stream)
{
	MemoryContext old = MemoryContextSwitchTo(stream->document_context);
	StringInfoData text;

	MemoryContextReset(stream->document_context);
	initStringInfo(&text);
	appendBinaryStringInfo(&text, stream->document.data, stream->document.len);
	for (int depth = stream->array_depth; depth > 0; depth--)
		appendStringInfoChar(&text, stream->closers[depth]);
	stream->input->document = json_parse(input_text(stream->input, text.data, text.len));
	MemoryContextSwitchTo(old);

	if (stream->input->document == NULL)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("invalid JSON at or before line %lld", (long long) stream->line));
}

/* Of the readers of this array, the first that accepts; if "guess", the last. */
static const Reader *
find_reader(const JsonStream *stream, const Json *first, bool guess)
{
	const Reader *found = NULL;

	for (const Reader *const *reader = stream->readers; *reader && stream->array; reader++)
		if ((*reader)->array && strcmp((*reader)->array, stream->array) == 0)
		{
			if ((*reader)->accepts_element == NULL ||
				(*reader)->accepts_element(first, stream->input->document))
				return *reader;
			found = guess ? *reader : NULL;
		}
	return found;
}

static void
choose_reader(JsonStream *stream, const Json *first, bool guess)
{
	Input *input = stream->input;
	const Reader *reader = find_reader(stream, first, guess);
	const char *cluster = json_string(first, "cluster");

	if (reader == NULL)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("the JSON is not an export that can be loaded"),
				errdetail("It has no array of Slurm's jobs, associations, QOS or shares."));
	if (cluster == NULL)
		cluster = input->identity.cluster;
	if (cluster == NULL)
		cluster = json_string(input->document, "meta.slurm.cluster");
	input->identity.cluster = cluster ? MemoryContextStrdup(input->context, cluster) : NULL;
	stream->reader = reader;
	stream->stopped = !stream->choose(stream->arg, reader);
}

static void
end_element(JsonStream *stream)
{
	Input *input = stream->input;
	MemoryContext old;
	const Json *element;

	if (stream->element.len == 0)
		return;
	CHECK_FOR_INTERRUPTS();
	old = MemoryContextSwitchTo(stream->scratch);
	set_place(input, stream->element_line, &stream->element);
	element = json_parse(input_text(input, input->raw, input->raw_length));
	if (stream->reader == NULL)
	{
		parse_document(stream);
		choose_reader(stream, element, element == NULL);
	}
	if (stream->shortened)
		input_warn(
			input,
			"a list in this element, such as a job's steps, was read only for its first %d MB",
			MAX_LIST_MB);
	stream->shortened = false;

	if (!stream->stopped && element && element->kind == JSON_KIND_OBJECT)
		stream->reader->element(input, element);
	else if (!stream->stopped)
		input_reject(input, "an element of \"%s\" is not a valid JSON object", stream->array);
	set_place(input, 0, NULL);
	resetStringInfo(&stream->element);
	MemoryContextSwitchTo(old);
	MemoryContextReset(stream->scratch);
}

static const char *
describe(const Json *entry)
{
	const char *description = json_string(entry, "description");
	const char *error = json_string(entry, "error");

	if (description && error)
		return psprintf("%s (%s)", description, error);
	return description	 ? description
		   : error		 ? error
		   : entry->text ? entry->text
						 : "no reason given";
}

static void
end_document(JsonStream *stream)
{
	Input *input = stream->input;

	parse_document(stream);
	resetStringInfo(&stream->document);
	/* With no array at all, the error says more than "not an export" would. */
	if (stream->reader == NULL && (stream->array || !json_first(input->document, "errors")))
		choose_reader(stream, NULL, false);
	if (stream->stopped)
		return;

	set_place(input, stream->line, NULL);
	for (const Json *entry = json_first(input->document, "errors"); entry; entry = entry->next)
		input_reject(input, "Slurm reported an error: %s", describe(entry));
	for (const Json *entry = json_first(input->document, "warnings"); entry; entry = entry->next)
		input_warn(input, "Slurm warned: %s", describe(entry));
	set_place(input, 0, NULL);
}

/* The key whose value is about to open, or "". */
static Span
last_key(const JsonStream *stream)
{
	const StringInfoData *text = &stream->document;
	int length = text->len - stream->string_start - (int) strlen("\":");

	if (length <= 0 || length >= MAX_ARRAY_PATH || text->data[text->len - 1] != ':')
		return (Span){"", 0};
	return (Span){text->data + stream->string_start, length};
}

static void
open_in_document(JsonStream *stream, char bracket)
{
	Span key = last_key(stream);
	char path[2 * MAX_ARRAY_PATH];

	snprintf(path, sizeof(path), "%s%s%.*s", stream->depth == 3 ? stream->path : "",
			 stream->depth == 3 ? "." : "", key.length, key.start);
	if (stream->depth == 2)
		strlcpy(stream->path, path, MAX_ARRAY_PATH);
	appendStringInfoChar(&stream->document, bracket);

	for (const Reader *const *reader = stream->readers; *reader && bracket == '['; reader++)
		if ((*reader)->array && strcmp((*reader)->array, path) == 0)
		{
			if (stream->reader && strcmp(stream->array, path) != 0)
				ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("the JSON has both \"%s\" and \"%s\"", stream->array, path),
						errhint("Load each export from a file of its own."));
			stream->array = (*reader)->array;
			stream->array_depth = stream->depth;
			break;
		}
}

static void
note_cluster_line(JsonStream *stream, const char *name)
{
	Input *input = stream->input;

	if (stream->reader == NULL)
		replace_value(input->context, &input->identity.cluster, name);
	else if (input->identity.cluster == NULL || pg_strcasecmp(input->identity.cluster, name) != 0)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("the JSON of another cluster, \"%s\", begins here", name),
				errhint("Save each cluster's JSON in a file of its own."));
}

/* A line outside any document. The file's reader may not be known yet. */
static void
end_text(JsonStream *stream)
{
	Input *input = stream->input;
	MemoryContext old = MemoryContextSwitchTo(stream->scratch);
	Span text = {stream->document.data, stream->document.len};
	Span value;
	LineKind kind = line_kind(text, &value);

	set_place(input, stream->line, &stream->document);
	if (kind == LINE_CLUSTER)
		note_cluster_line(stream, span_text(input, value));
	else if (kind == LINE_DATA && text.length > 0 &&
			 !(stream->reader && line_report_message(input, text)))
		input_warn(input, "text outside the JSON was skipped: %s", span_text(input, text));
	set_place(input, 0, NULL);
	resetStringInfo(&stream->document);
	MemoryContextSwitchTo(old);
	MemoryContextReset(stream->scratch);
}

static void
read_between(JsonStream *stream, char c)
{
	if (c == '\n')
		end_text(stream);
	else if (stream->document.len == 0 && c == '{')
	{
		stream->closers[++stream->depth] = '}';
		appendStringInfoChar(&stream->document, c);
	}
	else if (c != '\r' &&
			 (stream->document.len > 0 || !(isspace((unsigned char) c) || IS_HIGHBIT_SET(c))))
		appendStringInfoChar(&stream->document, c);

	if (stream->document.len > MAX_TEXT_BETWEEN)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("line %lld is neither JSON nor a message", (long long) stream->line));
}

static StringInfo
target(JsonStream *stream)
{
	return stream->array_depth > 0 ? &stream->element : &stream->document;
}

static void
close_bracket(JsonStream *stream, char c)
{
	if (stream->closers[stream->depth] != c)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("invalid JSON at line %lld: \"%c\" where \"%c\" is due",
					   (long long) stream->line, c, stream->closers[stream->depth]));
	if (stream->depth-- == stream->array_depth)
	{
		end_element(stream);
		stream->array_depth = 0;
	}
	appendStringInfoChar(target(stream), c);
	if (stream->depth == 0 && !stream->stopped)
		end_document(stream);
}

/* At a comma or the end of a list that is a member of the element. */
static void
limit_list(JsonStream *stream, bool ends)
{
	StringInfo element = &stream->element;

	if (stream->kept_length > 0)
	{
		element->len = stream->kept_length;
		stream->shortened = true;
	}
	stream->kept_length = !ends && element->len > MAX_LIST_MB * 1024 * 1024 ? element->len : 0;
}

/* A character of a document that is neither white space nor inside a string. */
static void
read_token(JsonStream *stream, char c)
{
	StringInfo out = target(stream);

	if (stream->in_bare_word && !isalpha((unsigned char) c))
	{
		appendStringInfoChar(out, '"');
		stream->in_bare_word = false;
	}
	else if (!stream->in_bare_word && (c == 'I' || c == 'N'))
	{
		bool negative = out->len > 0 && out->data[out->len - 1] == '-';

		out->len -= negative;
		appendStringInfoString(out, negative ? "\"-" : "\"");
		stream->in_bare_word = true;
	}
	if (stream->element.len == 0)
		stream->element_line = stream->line;
	if ((c == ',' || c == ']') && stream->array_depth > 0 &&
		stream->depth == stream->array_depth + 2 && stream->closers[stream->depth] == ']')
		limit_list(stream, c == ']');

	if (c == '{' || c == '[')
	{
		json_check_depth(++stream->depth);
		stream->closers[stream->depth] = c == '{' ? '}' : ']';
		if (stream->array_depth == 0 && stream->depth <= 3)
			open_in_document(stream, c);
		else
			appendStringInfoCharMacro(out, c);
	}
	else if (c == '}' || c == ']')
		close_bracket(stream, c);
	else if (c == ',' && stream->depth == stream->array_depth)
		end_element(stream);
	else
	{
		appendStringInfoCharMacro(out, c);
		stream->in_string = c == '"';
		if (stream->in_string && stream->array_depth == 0)
			stream->string_start = out->len;
	}
}

/* Returns where the string, or else the bytes, end. */
static const char *
read_string(JsonStream *stream, const char *p, const char *end)
{
	const char *start = p;

	for (; p < end && stream->in_string; p++)
	{
		stream->in_string = *p != '"' || stream->escaped;
		stream->escaped = *p == '\\' && !stream->escaped;
	}
	appendBinaryStringInfo(target(stream), start, (int) (p - start));
	return p;
}

void
json_stream_push(JsonStream *stream, Span bytes)
{
	const char *end = span_end(bytes);
	const char *p = bytes.start;

	while (p < end && !stream->stopped)
	{
		if (stream->in_string)
		{
			p = read_string(stream, p, end);
			continue;
		}
		if (stream->depth == 0)
			read_between(stream, *p);
		else if ((unsigned char) *p > ' ')
			read_token(stream, *p);
		stream->line += *p++ == '\n';
	}

	if (target(stream)->len > MAX_ELEMENT_MB * 1024 * 1024)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a JSON value at line %lld is larger than the limit of %d MB",
					   (long long) stream->line, MAX_ELEMENT_MB));
}

void
json_stream_guess(JsonStream *stream)
{
	if (stream->reader)
		return;
	if (stream->array_depth > 0)
		parse_document(stream);
	choose_reader(stream, NULL, true);
}

void
json_stream_end(JsonStream *stream)
{
	if (stream->stopped)
		return;
	if (stream->depth == 0)
	{
		end_text(stream);
		return;
	}

	if (stream->array)
		json_stream_guess(stream);
	if (stream->stopped)
		return;
	set_place(stream->input, stream->line, &stream->element);
	input_reject(stream->input, "the file ends in the middle of its JSON");
	set_place(stream->input, 0, NULL);
}
