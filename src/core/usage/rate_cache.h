/*
 * rate_cache.h
 *	  run_base_rate() for many runs.
 */
#ifndef FAIRSHARE_RATE_CACHE_H
#define FAIRSHARE_RATE_CACHE_H

#include "core/usage/billing.h"

typedef struct RateCache RateCache;

/* The measure, and all prices that are asked for, must last as long as the cache. */
extern RateCache *rate_cache_create(const Measure *measure);
extern double rate_cache_get(RateCache *cache, const Run *run, const Policy *prices);

#endif
