/*
 * table_header.c
 *	  Learning a table's layout, and whose it is, from its header.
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
bind_columns(Layout *layout, const Cells *names, const Reader *reader)
{
	layout->reader = reader;
	layout->known = 0;
	memset(layout->present, 0, sizeof(layout->present));
	for (int i = 0; i < names->count; i++)
	{
		layout->columns[i].wanted = -1;
		for (int j = 0; reader->columns[j] && names->items[i].length > 0; j++)
			if (!layout->present[j] && is_spelled(names->items[i], reader->columns[j]))
			{
				layout->columns[i].wanted = j;
				layout->present[j] = true;
				layout->known++;
				break;
			}
	}
	return layout->known > 0 && reader->accepts_header(layout->present);
}

/* Returns the trial if some reader knows more of its columns than of the best one's so far. */
static Layout *
better_layout(Layout *best, Layout *trial, const Cells *names, const Reader *const *readers)
{
	bool of_jobs = false;

	if (names->count < 2 || names->count > LAYOUT_MAX_COLUMNS)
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
			best = memcpy(palloc(sizeof(Layout)), trial, sizeof(Layout));
			for (int i = 0; i < names->count; i++)
			{
				best->columns[i].content = content_of(names->items[i], of_jobs);
				best->columns[i].shape = shape_of(names->items[i]);
			}
		}
	return best;
}

static void
set_delimiter(Layout *layout, Span delimiter)
{
	layout->style = LAYOUT_DELIMITED;
	memcpy(layout->delimiter, delimiter.start, delimiter.length);
	layout->delimiter[delimiter.length] = '\0';
	layout->quotes = delimiter.length == 1 && strchr(",;\t", delimiter.start[0]);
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
	while (end < span_end(line) && end - start < LAYOUT_MAX_DELIMITER && *end &&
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
set_positions(Layout *layout, Span header, Span ruler, Cells *names)
{
	split_at_blanks(ruler, names);
	join_two_word_names(names);
	for (int i = 0; i < Min(names->count, LAYOUT_MAX_COLUMNS); i++)
	{
		LayoutColumn *column = &layout->columns[i];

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

Layout *
layout_from_header(const Reader *const *readers, Span header, Span next)
{
	Layout *trial = palloc0(sizeof(Layout));
	Cells *names = palloc(sizeof(Cells));
	Span run = first_punctuation(header);
	Span text = span_trim(header);
	Span delimiters[] = {run, {run.start, run.length > 1}, {" ", 1}};
	Layout *best = NULL;

	/* A comment or a setting may well name some columns. */
	if (text.length == 0 || text.start[0] == '#' || (run.length == 1 && run.start[0] == '='))
		return NULL;

	trial->style = line_is_dashes(next) ? LAYOUT_FIXED : LAYOUT_ALIGNED;
	set_positions(trial, header, trial->style == LAYOUT_FIXED ? next : header, names);
	trial->to_the_right = trial->style == LAYOUT_ALIGNED && trial->columns[0].start > 0;
	/* With single blanks between the names, each blank in a row ends a cell. */
	if (trial->style == LAYOUT_FIXED || memmem(header.start, header.length, "  ", 2))
	{
		best = better_layout(best, trial, names, readers);
		delimiters[2].length = 0;
	}

	for (size_t i = 0; i < lengthof(delimiters); i++)
		if (delimiters[i].length > 0)
		{
			set_delimiter(trial, delimiters[i]);
			trial->quotes |= memchr(header.start, '"', header.length) != NULL;
			trial->padding = padding_of(header, trial->delimiter);
			if (split_at_delimiter(layout_unwrap(trial, header), trial->delimiter, trial->quotes,
								   names))
				best = better_layout(best, trial, names, readers);
		}
	return best;
}

/* Two points for each row that has a cell for each column, and one for each that has more. */
static int
delimiter_score(const Layout *layout, int columns, const Span *rows, int row_count, Cells *cells,
				bool *trailing)
{
	int score = 0;
	int with_trailing = 0;

	for (int i = 0; i < row_count; i++)
		if (split_at_delimiter(rows[i], layout->delimiter, layout->quotes, cells))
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
find_delimiter(Layout *layout, int columns, const Span *rows, int row_count, bool *trailing)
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

				set_delimiter(layout, part);
				score = delimiter_score(layout, columns, rows, row_count, cells, trailing);
				if (score > best_score || (score == best_score && part.length > best.length))
				{
					best = part;
					best_score = score;
				}
			}
			rest = span_between(span_end(run), span_end(rest));
		}
	}
	set_delimiter(layout, best_score > 0 ? best : (Span){"|", 1});
	return delimiter_score(layout, columns, rows, row_count, cells, trailing) > 0;
}

/* As from sacct -n without -P. A row that has no blank cell shows where the columns end. */
static bool
find_alignment(Layout *layout, int columns, const Span *rows, int row_count)
{
	Cells *words = palloc(sizeof(Cells));

	for (int i = 0; i < row_count && columns > 1; i++)
	{
		set_positions(layout, rows[i], rows[i], words);
		if (words->count == columns && memmem(rows[i].start, rows[i].length, "  ", 2))
		{
			layout->style = LAYOUT_ALIGNED;
			layout->delimiter[0] = '\0';
			layout->to_the_right = true;
			/* JobID alone is aligned to the left. */
			if (layout->columns[0].start == 0)
				layout->columns[0].end =
					Max(layout->columns[0].end, Min(JOB_ID_WIDTH, layout->columns[1].start - 1));
			return true;
		}
	}
	return false;
}

Layout *
layout_from_names(const Reader *const *readers, const char *list, const Span *rows, int row_count)
{
	Layout *trial = palloc0(sizeof(Layout));
	Cells *names = palloc(sizeof(Cells));
	bool trailing;
	bool fits;
	Layout *layout;

	split_at_delimiter((Span){list, (int) strlen(list)}, strchr(list, '|') ? "|" : ",", false,
					   names);
	fits = find_delimiter(trial, names->count, rows, row_count, &trailing) ||
		   find_alignment(trial, names->count, rows, row_count);
	if (trailing && names->count < LAYOUT_MAX_PIECES)
		names->items[names->count++] = (Span){"", 0};

	layout = better_layout(NULL, trial, names, readers);
	if (layout == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the columns \"%s\" are not those of any export", list),
				errhint("List them as they were given to the command, with commas between."));
	return fits ? layout : NULL;
}
