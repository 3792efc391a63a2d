/*
 * long_double.h
 *	  Slurm's type for usage, fit to be kept in memory from palloc().
 */
#ifndef FAIRSHARE_LONG_DOUBLE_H
#define FAIRSHARE_LONG_DOUBLE_H

/* palloc() aligns to less than a long double asks for. PostgreSQL treats int128 the same way. */
typedef long double LongDouble pg_attribute_aligned(MAXIMUM_ALIGNOF);

#endif
