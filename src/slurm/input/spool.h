/*
 * spool.h
 *	  Sorting any number of rows of text in a fixed amount of memory.
 */
#ifndef FAIRSHARE_SPOOL_H
#define FAIRSHARE_SPOOL_H

/* What each sort or store of a load may take before it goes to disk, whatever work_mem is */
#define SPOOL_KB 1024

typedef struct Spool Spool;

/* A row has "width" values, and a note of "note_size" bytes that travels with it. */
extern Spool *spool_begin(int width, Size note_size);
extern void spool_add(Spool *spool, const char *const *values, const void *note);

/*
 * Gives the rows in the order of compare_values(), and then false. The values last until the next
 * call. No row can be added after the first.
 */
extern bool spool_next(Spool *spool, const char **values, void *note);
extern void spool_end(Spool *spool);

/* Orders the first "count" values, with NULL first. */
extern int compare_values(const char *const *a, const char *const *b, int count);

#endif
