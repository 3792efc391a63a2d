/*
 * head.h
 *	  Looking through the beginning of a text, for the readers of lines.
 */
#ifndef FAIRSHARE_HEAD_H
#define FAIRSHARE_HEAD_H

/* A copy without the blanks at either end. */
static inline char *
trimmed(const char *start, size_t length)
{
	for (; length > 0 && (*start == ' ' || *start == '\t'); length--)
		start++;
	while (length > 0 && (start[length - 1] == ' ' || start[length - 1] == '\t'))
		length--;
	return pnstrdup(start, length);
}

/* Cuts off the trimmed line at *cursor, which moves past it; NULL at the end. */
static inline char *
next_line(char **cursor)
{
	char *start = *cursor + strspn(*cursor, " \t");
	char *end = start + strcspn(start, "\n");

	if (**cursor == '\0')
		return NULL;
	*cursor = end + (*end == '\n');
	while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
		end--;
	*end = '\0';
	return start;
}

#endif
