/*
 * chart.h
 *		Bars: block characters on a terminal that has them, else ASCII.
 */
#ifndef FAIRSHARE_CLI_CHART_H
#define FAIRSHARE_CLI_CHART_H

/* A new string that fills so much of "width" columns. Anything above 0 leaves a mark. */
extern char *bar_text(double fraction, int width);

/* Returns the columns used. */
extern int print_bar(double fraction, int width);

#endif
