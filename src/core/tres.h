/*
 * tres.h
 *	  Lists of trackable resources, such as "cpu=4,mem=16G,gres/gpu=1".
 */
#ifndef FAIRSHARE_TRES_H
#define FAIRSHARE_TRES_H

#define TRES_MAX 128		/* entries in one list */
#define TRES_MAX_NAME 255	/* bytes in one name */
#define TRES_MAX_VALUE 1e18 /* keeps every product and sum finite */

typedef enum TresKind
{
	TRES_COUNTS,		  /* AllocTRES: memory in MiB */
	TRES_LIMITS,		  /* like counts, but -1 stands for no limit */
	TRES_BILLING_WEIGHTS, /* per unit, so a suffix divides */
	TRES_PRIORITY_WEIGHTS /* likewise, and may be negative */
} TresKind;

typedef struct Tres
{
	const char *name; /* points into the parsed text; not terminated */
	int length;
	double value;
} Tres;

typedef struct TresList
{
	int count;
	Tres items[TRES_MAX];
} TresList;

/* Returns NULL, or what is wrong. Allocates nothing. Of two entries of one name the last wins. */
extern const char *tres_try_parse(const char *text, int length, TresKind kind, TresList *list);

/* The same for a terminated string, or NULL for an empty list; raises an error. */
extern void tres_parse(const char *text, TresKind kind, TresList *list);

/* For what people type: also refuses names that Slurm has no kind of TRES for. */
extern void tres_parse_typed(const char *text, TresKind kind, TresList *list);

/* Whether it is of a kind that each site names for itself, as gres/gpu is. */
extern bool tres_is_site_defined(const Tres *tres);

extern bool tres_is(const Tres *tres, const char *name);
extern const Tres *tres_find(const TresList *list, const char *name, int length);

/* Whether "tres" is one type of "name", as gres/gpu:a100 is of gres/gpu. */
extern bool tres_is_type_of(const Tres *tres, const char *name, int length);

/* The count of a TRES, else the sum over its types, else 0. */
extern double tres_count(const TresList *list, const char *name);

#endif
