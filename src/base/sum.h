/*
 * sum.h
 *	  Sums that do not depend on the order of their terms.
 *
 * Fair Tree decides ties by exact equality, so equal jobs must give equal usage under any plan or
 * load order. Each addition's rounding error is found exactly (Knuth's TwoSum) and carried along.
 * That doubles the precision, and the difference between orders is lost in the final rounding.
 */
#ifndef FAIRSHARE_SUM_H
#define FAIRSHARE_SUM_H

#include "base/long_double.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define DEFINE_SUM(Name, prefix, type)                                                             \
	typedef struct Name                                                                            \
	{                                                                                              \
		type sum;                                                                                  \
		type error;                                                                                \
	} Name;                                                                                        \
                                                                                                   \
	static inline void prefix##_add(Name *total, type term)                                        \
	{                                                                                              \
		type sum = total->sum + term;                                                              \
		type added = sum - total->sum;                                                             \
                                                                                                   \
		total->error += (total->sum - (sum - added)) + (term - added);                             \
		total->sum = sum;                                                                          \
	}                                                                                              \
                                                                                                   \
	static inline void prefix##_merge(Name *total, Name other)                                     \
	{                                                                                              \
		prefix##_add(total, other.sum);                                                            \
		total->error += other.error;                                                               \
	}                                                                                              \
                                                                                                   \
	static inline type prefix##_value(Name total)                                                  \
	{                                                                                              \
		return total.sum + total.error;                                                            \
	}

/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_SUM(Sum, sum, double)
DEFINE_SUM(LongSum, long_sum, LongDouble)

#endif
