/*
 * source.h
 *		A file or pipe, read one chunk at a time.
 */
#ifndef FAIRSHARE_CLI_SOURCE_H
#define FAIRSHARE_CLI_SOURCE_H

#include <iconv.h>
#include <sys/stat.h>

#include "lib/stringinfo.h"

#define CHUNK_SIZE (1024 * 1024)

typedef struct Source
{
	const char *name; /* for messages */
	FILE *file;
	struct stat status;
	StringInfoData chunk;
	bool is_last; /* nothing follows this chunk */
	int64 bytes_read;

	/* For an encoding that the server does not have */
	bool is_converted;
	iconv_t converter;
	StringInfoData unconverted;
} Source;

/*
 * Takes over an open file and reads its first chunk. With "encoding", the
 * chunks are converted from it to UTF-8. On failure these report the error, and
 * return NULL or false.
 */
extern Source *source_open(const char *name, FILE *file, const char *encoding);
extern bool source_next(Source *source);
extern void source_close(Source *source);

#endif
