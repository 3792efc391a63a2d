/*
 * commands_text.c
 *	  Spells names and values for the shell, sacctmgr and slurm.conf.
 */
#include "postgres.h"

#include <ctype.h>

#include "lib/stringinfo.h"

#include "base/key_names.h"
#include "core/tres.h"
#include "pg/answers/commands.h"

#define PLAIN_IN_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%"

static List *
append_step(List *list, Step step)
{
	return lappend(list, memcpy(palloc(sizeof(Step)), &step, sizeof(Step)));
}

/* A note is a comment on one line, so that it does no harm where it is pasted. */
void
add_note(Steps *steps, const char *text)
{
	char *comment = psprintf("# %s", text);

	for (char *c = comment; *c; c++)
		if (iscntrl((unsigned char) *c))
			*c = '?';
	steps->notes = append_step(steps->notes, (Step){"note", comment});
}

void
add_step(Steps *steps, List **list, const char *kind, const char *command, const char *undo)
{
	if (steps->unspellable)
		add_note(steps, psprintf("A step is left out, since %s would misread \"%s\".", kind,
								 steps->unspellable));
	else
		*list = append_step(*list, (Step){kind, command, undo});
	steps->unspellable = NULL;
}

static void
check_spellable(Steps *steps, const char *text, const char *special)
{
	for (const char *c = text; *c; c++)
		if (iscntrl((unsigned char) *c) || strchr(special, *c))
			steps->unspellable = text;
}

char *
shell_word(Steps *steps, const char *key, const char *value)
{
	StringInfoData word;

	check_spellable(steps, value, "");
	if (*value && value[strspn(value, PLAIN_IN_SHELL)] == '\0')
		return psprintf(" %s=%s", key, value);
	initStringInfo(&word);
	appendStringInfo(&word, " %s='", key);
	for (const char *c = value; *c; c++)
		if (*c == '\'')
			appendStringInfoString(&word, "'\\''");
		else
			appendStringInfoChar(&word, *c);
	appendStringInfoChar(&word, '\'');
	return word.data;
}

char *
shell_name(Steps *steps, const char *key, const char *name)
{
	check_spellable(steps, name, ",");
	return shell_word(steps, key, name);
}

char *
conf_word(Steps *steps, const char *key, const char *value)
{
	check_spellable(steps, value, "\"#\\");
	return psprintf(*value == '\0' || strchr(value, ' ') ? " %s=\"%s\"" : " %s=%s", key, value);
}

static const char *
default_value(const PolicyKey *key)
{
	switch (key->syntax)
	{
		case SYNTAX_TIME_LIMIT:
			return strcmp(key->name, "MaxTime") == 0 ? "UNLIMITED" : NULL;
		case SYNTAX_LIMIT_NUMBER:
			return key->subject != SUBJECT_PARTITION	? "-1"
				   : strcmp(key->name, "MinNodes") == 0 ? "0"
														: "UNLIMITED";
		case SYNTAX_LIMIT_DURATION:
		case SYNTAX_LIMIT_FACTOR:
		case SYNTAX_INHERITED_COUNT:
			return "-1";
		case SYNTAX_COUNT:
			return key->subject == SUBJECT_PARTITION ? "1" : "0";
		case SYNTAX_YES_NO:
			return "NO";
		case SYNTAX_ENFORCE_FLAGS:
			return "0";
		case SYNTAX_NAME:
			return strcmp(key->name, "OverSubscribe") == 0 ? "NO"
				   : strcmp(key->name, "State") == 0	   ? "UP"
														   : "";
		default:
			return "";
	}
}

typedef union KeyValue
{
	int64 number;
	const char *text;
} KeyValue;

static KeyValue
parse_value(const PolicyKey *key, const char *text)
{
	PolicyKey alone = *key;
	KeyValue value = {0};

	alone.offset = 0;
	change_apply(&(Change){&alone, '=', text}, &value);
	return value;
}

const char *
spell_value(const PolicyKey *key, const char *text)
{
	if (text == NULL || *text == '\0')
		return default_value(key);
	switch (key->syntax)
	{
		case SYNTAX_COUNT:
		case SYNTAX_DAMPENING:
			return psprintf(INT64_FORMAT, parse_value(key, text).number);
		case SYNTAX_LIMIT_NUMBER:
			text = parse_value(key, text).text;
			return text ? text : default_value(key);
		case SYNTAX_LIMIT_DURATION:
			return parse_value(key, text).text ? text : default_value(key);
		case SYNTAX_TIME_LIMIT:
			return key_is_one_of(text, "NONE|NOT_SET") ? default_value(key) : text;
		case SYNTAX_LIMIT_FACTOR:
			return strtod(text, NULL) > 0 ? text : default_value(key);
		default:
			return text;
	}
}

bool
same_value(const PolicyKey *key, const char *a, const char *b)
{
	if (a == NULL || b == NULL)
		return a == b;
	if (strcmp(a, b) == 0)
		return true;
	if (key->syntax == SYNTAX_LIMIT_DURATION && *a != '-' && *b != '-')
		return strcmp(parse_value(key, a).text, parse_value(key, b).text) == 0;
	if (key->syntax == SYNTAX_NAME || key->syntax == SYNTAX_LIMIT_NUMBER ||
		key->syntax == SYNTAX_LIMIT_DURATION || key->syntax >= SYNTAX_FIRST_LIST || *a == '\0' ||
		*b == '\0')
		return false;
	return parse_value(key, a).number == parse_value(key, b).number;
}

/* sacctmgr leaves the limits on the TRES that it is not told of. */
static const char *
lift_other_tres(const char *from, const char *to)
{
	TresList old;
	TresList new;

	tres_parse(from, TRES_LIMITS, &old);
	tres_parse(to, TRES_LIMITS, &new);
	for (const Tres *tres = old.items; tres < old.items + old.count; tres++)
		if (!tres_find(&new, tres->name, tres->length))
			to = psprintf("%s%s%.*s=-1", to, *to ? "," : "", tres->length, tres->name);
	return to;
}

char *
sacctmgr_change(Steps *steps, const PolicyKey *key, const char *from, const char *to)
{
	if (key->syntax == SYNTAX_QOS_FLAGS && *to == '\0')
		return shell_word(steps, "Flags-", from);
	return shell_word(steps, key->name,
					  key->syntax == SYNTAX_LIMIT_LIST ? lift_other_tres(from, to) : to);
}
