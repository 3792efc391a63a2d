/*
 * chart.h
 *		Bars and sparklines: block characters on a terminal that has them, else ASCII.
 */
#ifndef FAIRSHARE_CLI_CHART_H
#define FAIRSHARE_CLI_CHART_H

/* Fills so much of "width" columns. Anything above 0 leaves a mark. Returns the columns used. */
extern int print_bar(double fraction, int width);

/* One column, of a height from 0 to 1; NaN leaves it blank. */
extern void print_spark(double height);

#endif
