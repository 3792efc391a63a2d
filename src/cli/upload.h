/*
 * upload.h
 *		Hands one export to the server's readers.
 */
#ifndef FAIRSHARE_CLI_UPLOAD_H
#define FAIRSHARE_CLI_UPLOAD_H

#include "libpq-fe.h"

#include "cli/command.h"
#include "cli/source.h"

/* The arguments of fairshare_load(); each may be NULL. */
typedef struct LoadSettings
{
	const char *cluster;
	const char *time_zone;
	const char *as_of;
	const char *columns;
	const char *encoding;
	bool force;
} LoadSettings;

/* What the first chunk is: fairshare.identify()'s row, or its error. */
extern PGresult *identify_source(const Source *source, const LoadSettings *settings);

/*
 * Loads the whole source in one transaction, and reports its broken lines.
 * Returns the fairshare.load_result; or NULL, having reported why nothing was loaded.
 */
extern PGresult *upload_source(Source *source, const LoadSettings *settings);

extern ExitStatus upload_status(const PGresult *loaded);
extern void print_upload_summary(const char *name, const PGresult *loaded);

#endif
