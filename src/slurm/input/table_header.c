/*
 * table_header.c
 *	  Learning from a table's header how its rows divide, and which reader they are for.
 */
#include "postgres.h"

#include <ctype.h>

#include "slurm/input/table_columns.h"

#define MAX_HEADING 64
#define JOB_ID_WIDTH 12

static bool
is_name_character(char c)
{
	return isalnum((unsigned char) c) || IS_HIGHBIT_SET(c) || (c && strchr("_ ()\"", c));
}

/* Whether "name" is one of "spellings". A width, as in JobName%30, is no part of it. */
static bool
is_spelled(Span name, const char *spellings)
{
	const char *p = name.start;

	if (name.length > MAX_HEADING)
		return false;
	for (;;)
	{
		bool name_ends = p == span_end(name) || *p == '%';

		if (!name_ends && (*p == ' ' || *p == '_' || *p == '\t'))
			p++;
		else if (*spellings == ' ' || *spellings == '_')
			spellings++;
		else if (*spellings == '|' || *spellings == '\0')
		{
			if (name_ends || *spellings++ == '\0')
				return name_ends;
			p = name.start;
		}
		else if (!name_ends && pg_ascii_tolower(*p) == pg_ascii_tolower(*spellings))
		{
			p++;
			spellings++;
		}
		else if ((spellings = strchr(spellings, '|')) == NULL)
			return false;
		else
		{
			spellings++;
			p = name.start;
		}
	}
}

static CellContent
content_of(Span name, bool of_jobs)
{
	if (of_jobs && is_spelled(name, "JobName|Name|Comment|AdminComment|SystemComment|WorkDir|"
									"SubmitLine|Command|Constraints|Features|Extra|Container|"
									"StdIn|StdOut|StdErr"))
		return CONTENT_FREE;
	if (!of_jobs && is_spelled(name, "Reason|Descr"))
		return CONTENT_FREE;
	if (of_jobs && is_spelled(name, "NodeList|NodeList(Reason)|Reason|Partition|Flags|Licenses"))
		return CONTENT_LIST;
	if (of_jobs && is_spelled(name, "State"))
		return CONTENT_STATE;
	for (int i = 0; i + 4 <= Min(name.length, MAX_HEADING); i++)
		if (pg_strncasecmp(name.start + i, "TRES", 4) == 0)
			return CONTENT_TRES;
	return CONTENT_WORD;
}

static CellShape
shape_of(Span name)
{
	static const char *const names[] = {
		[SHAPE_JOB_ID] = "JobID|JobIDRaw",
		[SHAPE_TIME] = "Submit|Eligible|Start|End|SubmitTime|EligibleTime|AccrueTime|StartTime|"
					   "EndTime",
		[SHAPE_COUNT] = "Elapsed|ElapsedRaw|Suspended|Timelimit|TimelimitRaw|AllocCPUS|NCPUS|"
						"ReqCPUS|CPUS|NNodes|AllocNodes|Nodes|ReqMem|ExitCode|Priority|UID",
		[SHAPE_TRES] = "AllocTRES|ReqTRES|TRESAlloc",
		[SHAPE_STATE] = "State|ST",
		[SHAPE_NAME] = "Cluster|Account|User|Partition|QOS",
		[SHAPE_PATH] = "WorkDir",
		[SHAPE_FEATURES] = "Constraints|Features",
	};

	for (CellShape shape = SHAPE_JOB_ID; shape < lengthof(names); shape++)
		if (is_spelled(name, names[shape]))
			return shape;
	return SHAPE_ANY;
}

static bool
bind_columns(Table *table, const Cells *names, const Reader *reader)
{
	table->reader = reader;
	table->known = 0;
	memset(table->present, 0, sizeof(table->present));
	for (int i = 0; i < names->count; i++)
	{
		table->columns[i].wanted = -1;
		for (int j = 0; reader->columns[j] && names->items[i].length > 0; j++)
			if (!table->present[j] && is_spelled(names->items[i], reader->columns[j]))
			{
				table->columns[i].wanted = j;
				table->present[j] = true;
				table->known++;
				break;
			}
	}
	return table->known > 0 && reader->accepts_header(table->present);
}

/* Returns a copy of "trial" if a reader knows more of its columns than of those of "best". */
static Table *
better_reading(Table *best, Table *trial, const Cells *names, const Reader *const *readers)
{
	bool of_jobs = false;

	if (names->count < 2 || names->count > TABLE_MAX_COLUMNS)
		return best;
	trial->count = names->count;
	trial->cluster_column = -1;
	for (int i = 0; i < names->count; i++)
	{
		of_jobs |= is_spelled(names->items[i], "JobID|JobIDRaw");
		if (is_spelled(names->items[i], "Cluster"))
			trial->cluster_column = i;
	}

	for (; *readers; readers++)
		if ((*readers)->columns && bind_columns(trial, names, *readers) &&
			(best == NULL || trial->known > best->known))
		{
			best = memcpy(palloc(sizeof(Table)), trial, sizeof(Table));
			for (int i = 0; i < names->count; i++)
			{
				best->columns[i].content = content_of(names->items[i], of_jobs);
				best->columns[i].shape = shape_of(names->items[i]);
			}
		}
	return best;
}

static void
set_delimiter(Table *table, Span delimiter)
{
	table->style = TABLE_DELIMITED;
	memcpy(table->delimiter, delimiter.start, delimiter.length);
	table->delimiter[delimiter.length] = '\0';
	table->quotes = delimiter.length == 1 && strchr(",;\t", delimiter.start[0]);
}

/* The first run of characters that no name has. */
static Span
first_punctuation(Span line)
{
	const char *start = line.start;
	const char *end;

	while (start < span_end(line) && is_name_character(*start))
		start++;
	end = start;
	while (end < span_end(line) && end - start < TABLE_MAX_DELIMITER && *end &&
		   !is_name_character(*end))
		end++;
	return span_between(start, end);
}

bool
line_is_dashes(Span line)
{
	for (int i = 0; i < line.length; i++)
		if (line.start[i] != '-' && line.start[i] != ' ')
			return false;
	return span_trim(line).length > 0;
}

/* Older releases have a blank in some names. Without dashes, only this list shows which. */
static void
join_two_word_names(Cells *words)
{
	int count = 0;

	for (int i = 0; i < words->count; i++)
	{
		Span name = words->items[i];

		if (i + 1 < words->count && words->items[i + 1].start == span_end(name) + 1 &&
			is_spelled(span_between(name.start, span_end(words->items[i + 1])),
					   "RawShares|NormShares|RawUsage|NormUsage|EffectvUsage|LevelFS|ParName|"
					   "ParID|DefQOS|DefAcct"))
			name = span_between(name.start, span_end(words->items[++i]));
		words->items[count++] = name;
	}
	words->count = count;
}

/* The words of "ruler" mark the columns. Leaves their names in "names". */
static void
set_positions(Table *table, Span header, Span ruler, Cells *names)
{
	split_at_blanks(ruler, names);
	join_two_word_names(names);
	for (int i = 0; i < Min(names->count, TABLE_MAX_COLUMNS); i++)
	{
		TableColumn *column = &table->columns[i];

		column->start = (int) (names->items[i].start - ruler.start);
		column->end = column->start + names->items[i].length;
		names->items[i] = span_between(header.start + Min(column->start, header.length),
									   header.start + Min(column->end, header.length));
	}
}

static char
padding_of(Span header, const char *delimiter)
{
	char last = span_end(header)[-1];

	return (char) (strchr(",;\t", last) && !strchr(delimiter, last) ? last : '\0');
}

Table *
table_from_header(const Reader *const *readers, Span header, Span next)
{
	Table *trial = palloc0(sizeof(Table));
	Cells *names = palloc(sizeof(Cells));
	Span run = first_punctuation(header);
	Span text = span_trim(header);
	Span delimiters[] = {run, {run.start, run.length > 1}, {" ", 1}};
	Table *best = NULL;

	/* A comment or a setting may well name some columns. */
	if (text.length == 0 || text.start[0] == '#' || (run.length == 1 && run.start[0] == '='))
		return NULL;

	trial->style = line_is_dashes(next) ? TABLE_FIXED : TABLE_ALIGNED;
	set_positions(trial, header, trial->style == TABLE_FIXED ? next : header, names);
	trial->to_the_right = trial->style == TABLE_ALIGNED && trial->columns[0].start > 0;
	/* With single blanks between the names, each blank in a row ends a cell. */
	if (trial->style == TABLE_FIXED || memmem(header.start, header.length, "  ", 2))
	{
		best = better_reading(best, trial, names, readers);
		delimiters[2].length = 0;
	}

	for (size_t i = 0; i < lengthof(delimiters); i++)
		if (delimiters[i].length > 0)
		{
			set_delimiter(trial, delimiters[i]);
			trial->quotes |= memchr(header.start, '"', header.length) != NULL;
			trial->padding = padding_of(header, trial->delimiter);
			if (split_at_delimiter(table_unwrap(trial, header), trial->delimiter, trial->quotes,
								   names))
				best = better_reading(best, trial, names, readers);
		}
	return best;
}

/* Two points for each row that has a cell for each column, and one for each that has more. */
static int
delimiter_score(const Table *table, int columns, const Span *rows, int row_count, Cells *cells,
				bool *trailing)
{
	int score = 0;
	int with_trailing = 0;

	for (int i = 0; i < row_count; i++)
		if (split_at_delimiter(rows[i], table->delimiter, table->quotes, cells))
		{
			bool extra = cells->count == columns + 1 && cells->items[columns].length == 0;

			with_trailing += extra - (cells->count == columns);
			score += cells->count == columns || extra ? 2 : cells->count > columns;
		}
	*trailing = with_trailing > 0;
	return score;
}

/*
 * Without a header, the delimiter is whichever run of punctuation cuts the rows into as many cells
 * as there are names. Of two that do, the longer is meant: "|#" rather than "|".
 */
static bool
find_delimiter(Table *table, int columns, const Span *rows, int row_count, bool *trailing)
{
	Cells *cells = palloc(sizeof(Cells));
	Span best = {"|", 1};
	int best_score = 0;

	for (int i = 0; i < Min(row_count, 3); i++)
	{
		Span rest = rows[i];

		for (int runs = 0; runs < 8; runs++)
		{
			Span run = first_punctuation(rest);

			for (Span part = run; part.length > 0; part.length--)
			{
				int score;

				set_delimiter(table, part);
				score = delimiter_score(table, columns, rows, row_count, cells, trailing);
				if (score > best_score || (score == best_score && part.length > best.length))
				{
					best = part;
					best_score = score;
				}
			}
			rest = span_between(span_end(run), span_end(rest));
		}
	}
	set_delimiter(table, best_score > 0 ? best : (Span){"|", 1});
	return delimiter_score(table, columns, rows, row_count, cells, trailing) > 0;
}

/* As from sacct -n without -P. A row that has no blank cell shows where the columns end. */
static bool
find_alignment(Table *table, int columns, const Span *rows, int row_count)
{
	Cells *words = palloc(sizeof(Cells));

	for (int i = 0; i < row_count && columns > 1; i++)
	{
		set_positions(table, rows[i], rows[i], words);
		if (words->count == columns && memmem(rows[i].start, rows[i].length, "  ", 2))
		{
			table->style = TABLE_ALIGNED;
			table->delimiter[0] = '\0';
			table->to_the_right = true;
			/* JobID alone is aligned to the left. */
			if (table->columns[0].start == 0)
				table->columns[0].end =
					Max(table->columns[0].end, Min(JOB_ID_WIDTH, table->columns[1].start - 1));
			return true;
		}
	}
	return false;
}

Table *
table_from_names(const Reader *const *readers, const char *list, const Span *rows, int row_count)
{
	Table *trial = palloc0(sizeof(Table));
	Cells *names = palloc(sizeof(Cells));
	bool trailing;
	bool fits;
	Table *table;

	split_at_delimiter((Span){list, (int) strlen(list)}, strchr(list, '|') ? "|" : ",", false,
					   names);
	fits = find_delimiter(trial, names->count, rows, row_count, &trailing) ||
		   find_alignment(trial, names->count, rows, row_count);
	if (trailing && names->count < TABLE_MAX_PIECES)
		names->items[names->count++] = (Span){"", 0};

	table = better_reading(NULL, trial, names, readers);
	if (table == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the columns \"%s\" are not those of any export", list),
				errhint("List them as they were given to the command, with commas between."));
	return fits ? table : NULL;
}
