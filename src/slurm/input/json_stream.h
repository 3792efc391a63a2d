/*
 * json_stream.h
 *	  Cutting a JSON document of any size into the elements of its one large array.
 */
#ifndef FAIRSHARE_JSON_STREAM_H
#define FAIRSHARE_JSON_STREAM_H

#include "slurm/input/lines.h"

typedef struct JsonStream JsonStream;

/*
 * The first element shows which of "readers" gets the file. That one is passed to "choose", which
 * returns false if nothing more is to be read.
 */
extern JsonStream *json_stream_begin(Input *input, const Reader *const *readers,
									 bool (*choose)(void *arg, const Reader *reader), void *arg);
extern void json_stream_push(JsonStream *stream, Span bytes);
extern void json_stream_end(JsonStream *stream);

/* Instead of the end, where only a file's beginning is at hand: chooses by the array's name. */
extern void json_stream_guess(JsonStream *stream);

#endif
