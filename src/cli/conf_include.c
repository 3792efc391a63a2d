/*
 * conf_include.c
 *		Joins a slurm.conf and the files that it includes into one text.
 */
#include "postgres_fe.h"

#include <ctype.h>
#include <glob.h>
#include <sys/stat.h>

#include "cli/conf_include.h"
#include "cli/message.h"

#define MAX_DEPTH 32
#define MAX_FILES 10000
#define MAX_MEGABYTES 16

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define BLANKS " \t"
#define END_OF_LINE "#\r\n"

typedef struct Expansion
{
	StringInfoData text;
	char *directory; /* of the first file; every relative path starts there */
	char *cluster;
	bool warn;
	int files;
	int depth;
	struct stat open_files[MAX_DEPTH];
} Expansion;

/* The Include line at hand, for messages. */
typedef struct Place
{
	const char *file;
	int line;
} Place;

static bool expand_text(Expansion *expansion, const char *text, const char *file);

static const char *
next_line(const char *line)
{
	const char *end = line + strcspn(line, "\r\n");

	end += *end == '\r';
	return end + (*end == '\n');
}

static const char *
skip_byte_order_mark(const char *text)
{
	size_t length = strlen(BYTE_ORDER_MARK);

	return strncmp(text, BYTE_ORDER_MARK, length) == 0 ? text + length : text;
}

/* What follows the keyword and one of the separators, or NULL if the line has another. */
static char *
value_of(const char *line, const char *keyword, const char *separators)
{
	size_t length = strlen(keyword);

	line += strspn(line, BLANKS);
	if (pg_strncasecmp(line, keyword, length) != 0 || strspn(line + length, separators) == 0)
		return NULL;
	line += length + strspn(line + length, separators);
	if (*line == '"')
		return pnstrdup(line + 1, strcspn(line + 1, "\"\r\n"));
	return pnstrdup(line, strcspn(line, BLANKS END_OF_LINE));
}

/*
 * Only a file that starts as a slurm.conf does is searched. Elsewhere a line
 * that reads "Include" is data, such as a part of a job's name.
 */
static bool
starts_like_conf(const char *text)
{
	for (const char *line = skip_byte_order_mark(text); *line; line = next_line(line))
	{
		const char *word = line + strspn(line, BLANKS);
		const char *end = word;

		if (strcspn(word, END_OF_LINE) == 0)
			continue;
		while (isalnum((unsigned char) *end))
			end++;
		return end > word && (end[strspn(end, BLANKS)] == '=' ||
							  (pg_strncasecmp(word, "Include", end - word) == 0 && isblank(*end)));
	}
	return false;
}

static bool
refuse(const Place *place, const char *path, const char *reason)
{
	report_error("%s: line %d: could not include \"%s\": %s", place->file, place->line, path,
				 reason);
	report_hint("The output of \"scontrol show config\" and \"scontrol -a show partition\" can "
				"be loaded in place of slurm.conf.");
	return false;
}

/* Why the file cannot be included, or NULL. */
static const char *
find_obstacle(const Expansion *expansion, const struct stat *status)
{
	if (!S_ISREG(status->st_mode))
		return "it is not a regular file";
	for (int i = 0; i < expansion->depth; i++)
		if (expansion->open_files[i].st_dev == status->st_dev &&
			expansion->open_files[i].st_ino == status->st_ino)
			return "the Include lines form a loop";
	if (expansion->depth == MAX_DEPTH)
		return "Include lines may nest " CppAsString2(MAX_DEPTH) " deep";
	if (expansion->files == MAX_FILES)
		return "at most " CppAsString2(MAX_FILES) " files may be included";
	if (expansion->text.len + status->st_size > (off_t) MAX_MEGABYTES * 1024 * 1024)
		return "together the files may hold " CppAsString2(MAX_MEGABYTES) " MB";
	return NULL;
}

static bool
include_file(Expansion *expansion, const char *path, const Place *place)
{
	struct stat status;
	const char *obstacle;
	FILE *file;
	char *text;
	size_t length;
	bool succeeded;

	obstacle = stat(path, &status) != 0 ? strerror(errno) : find_obstacle(expansion, &status);
	if (obstacle)
		return refuse(place, path, obstacle);
	if ((file = fopen(path, "rb")) == NULL)
		return refuse(place, path, strerror(errno));
	text = pg_malloc0(status.st_size + 1);
	length = fread(text, 1, status.st_size, file);
	if (ferror(file))
		obstacle = strerror(errno);
	else if (strlen(text) != length)
		obstacle = "it is not a text file";
	(void) fclose(file);

	expansion->files++;
	expansion->open_files[expansion->depth++] = status;
	succeeded = obstacle ? refuse(place, path, obstacle) : expand_text(expansion, text, path);
	expansion->depth--;
	pg_free(text);
	return succeeded;
}

/* As a pattern for glob(), in which the directory's own name must match only itself. */
static bool
append_pattern(StringInfo pattern, const Expansion *expansion, const char *path)
{
	if (!is_absolute_path(path) && *expansion->directory)
	{
		for (const char *c = expansion->directory; *c; c++)
			appendStringInfo(pattern, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
		appendStringInfoChar(pattern, '/');
	}
	for (const char *c = path; *c; c++)
	{
		if (strncmp(c, "%c", 2) != 0)
			appendStringInfoChar(pattern, *c);
		else if (expansion->cluster == NULL)
			return false;
		else
		{
			appendStringInfoString(pattern, expansion->cluster);
			c++;
		}
	}
	return true;
}

/* Whether the file exists or, for a pattern, its directory. */
static bool
exists(const Expansion *expansion, const char *path)
{
	StringInfoData pattern;
	glob_t found = {0};
	bool result;

	initStringInfo(&pattern);
	result = append_pattern(&pattern, expansion, path);
	if (result && strpbrk(path, "*?["))
		result = glob(pattern.data, GLOB_ERR, NULL, &found) != GLOB_ABORTED;
	else if (result)
		result = glob(pattern.data, 0, NULL, &found) == 0;
	globfree(&found);
	pfree(pattern.data);
	return result;
}

/*
 * In a folder that was copied from the controller, /etc/slurm/parts/a.conf is now parts/a.conf or
 * a.conf. Returns the longest such end of the path that exists, or else the path.
 */
static const char *
path_in_copy(const Expansion *expansion, const char *path, const Place *place)
{
	if (!is_absolute_path(path) || exists(expansion, path))
		return path;
	for (const char *slash = path; slash; slash = strchr(slash + 1, '/'))
	{
		const char *end = slash + 1;

		/* A bare pattern would match whatever lies beside slurm.conf. */
		if (*end && *end != '/' && (strchr(end, '/') || !strpbrk(end, "*?[")) &&
			exists(expansion, end))
		{
			if (expansion->warn)
				report_warning("%s: line %d: \"%s\" does not exist here, so \"%s\" was taken from "
							   "beside slurm.conf",
							   place->file, place->line, path, end);
			return end;
		}
	}
	return path;
}

static bool
include_path(Expansion *expansion, const char *path, const Place *place)
{
	StringInfoData pattern;
	glob_t found = {0};
	bool succeeded = true;

	initStringInfo(&pattern);
	if (!append_pattern(&pattern, expansion, path))
		succeeded = refuse(place, path, "%c needs a ClusterName line above it, or --cluster");
	else if (glob(pattern.data, strpbrk(path, "*?[") ? GLOB_ERR : GLOB_NOCHECK, NULL, &found) ==
			 GLOB_ABORTED)
		succeeded = refuse(place, pattern.data, "its directory cannot be read");

	for (size_t i = 0; succeeded && i < found.gl_pathc; i++)
		succeeded = include_file(expansion, found.gl_pathv[i], place);
	globfree(&found);
	pfree(pattern.data);
	return succeeded;
}

static bool
expand_text(Expansion *expansion, const char *text, const char *file)
{
	Place place = {file, 0};
	bool succeeded = true;

	for (const char *line = skip_byte_order_mark(text); succeeded && *line; line = next_line(line))
	{
		char *cluster = value_of(line, "ClusterName", BLANKS "=");
		char *path = value_of(line, "Include", BLANKS);

		place.line++;
		if (cluster)
		{
			/* Slurm keeps the name in lower case. */
			for (char *c = cluster; *c; c++)
				*c = (char) pg_ascii_tolower(*c);
			pg_free(expansion->cluster);
			expansion->cluster = cluster;
		}
		if (path)
			succeeded = include_path(expansion, path_in_copy(expansion, path, &place), &place);
		else
		{
			appendBinaryStringInfo(&expansion->text, line, (int) strcspn(line, "\r\n"));
			appendStringInfoChar(&expansion->text, '\n');
		}
		pg_free(path);
	}
	return succeeded;
}

bool
expand_includes(StringInfo text, const char *path, const char *cluster, bool warn)
{
	Expansion expansion = {.warn = warn};
	bool succeeded;

	if (strlen(text->data) != text->len || !starts_like_conf(text->data))
		return true;

	initStringInfo(&expansion.text);
	expansion.directory = pg_strdup(path);
	get_parent_directory(expansion.directory);
	expansion.cluster = cluster ? pg_strdup(cluster) : NULL;
	if (stat(path, &expansion.open_files[0]) == 0)
		expansion.depth = 1;

	succeeded = expand_text(&expansion, text->data, path);
	resetStringInfo(text);
	appendBinaryStringInfo(text, expansion.text.data, expansion.text.len);

	pfree(expansion.text.data);
	pg_free(expansion.directory);
	pg_free(expansion.cluster);
	return succeeded;
}
