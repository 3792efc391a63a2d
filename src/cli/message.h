/*
 * message.h
 *		Messages on standard error. Unlike PostgreSQL's pg_log functions, these
 *		pass on no control character from a name or a line of a file.
 */
#ifndef FAIRSHARE_CLI_MESSAGE_H
#define FAIRSHARE_CLI_MESSAGE_H

extern void report_error(const char *format, ...) pg_attribute_printf(1, 2);
extern void report_warning(const char *format, ...) pg_attribute_printf(1, 2);
extern void report_detail(const char *format, ...) pg_attribute_printf(1, 2);
extern void report_hint(const char *format, ...) pg_attribute_printf(1, 2);

/* These exit with EXIT_FAILED; the second follows a report_error(). */
extern _Noreturn void fail(const char *format, ...) pg_attribute_printf(1, 2);
extern _Noreturn void fail_with_hint(const char *format, ...) pg_attribute_printf(1, 2);

/* A line that the next one replaces. It shows only on a terminal. */
extern void show_progress(const char *format, ...) pg_attribute_printf(1, 2);
extern void clear_progress(void);

#endif
