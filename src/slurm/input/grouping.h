/*
 * grouping.h
 *	  Whole numbers that a spreadsheet has written with thousands separators.
 */
#ifndef FAIRSHARE_GROUPING_H
#define FAIRSHARE_GROUPING_H

#define AMBIGUOUS_GROUPING "it may have a thousands separator; save numbers without one"

/* Whether the text begins with up to three digits, a separator and three more. */
extern bool looks_grouped(const char *text);

/*
 * For a column that Slurm fills with whole numbers. Takes the separators out of *text, in a copy.
 * Returns NULL, or why the number is uncertain. Text that is no number stays as it is.
 */
extern const char *ungroup_number(const char **text);

#endif
