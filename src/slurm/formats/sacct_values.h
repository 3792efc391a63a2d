/*
 * sacct_values.h
 *	  How sacct spells job ids, counts and memory.
 */
#ifndef FAIRSHARE_SACCT_VALUES_H
#define FAIRSHARE_SACCT_VALUES_H

/* Returns where 17, 17_3, 17_[4-9%2] or 17+1 ends, or NULL if the text does not begin so. */
extern char *sacct_end_of_id(char *id);

/* A count with an optional K, M, G, T or P, in ones. NaN if the text is NULL or no count. */
extern double sacct_count(const char *text);

/* The TRES list that older columns stand for, or NULL without CPUs. "req_mem" may be NULL. */
extern const char *sacct_tres_from_counts(double cpus, double nodes, const char *req_mem);

#endif
