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

/* The trimmed line at *cursor, which moves past it; NULL at the end. */
static inline char *
next_line(const char **cursor)
{
	const char *start = *cursor;
	size_t length = strcspn(start, "\n");

	if (*start == '\0')
		return NULL;
	*cursor = start + length + (start[length] == '\n');
	return trimmed(start, length);
}

#endif
