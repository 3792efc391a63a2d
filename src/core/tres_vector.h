/*
 * tres_vector.h
 *	  TRES counts as arrays of numbers, for code that reads the same lists again and again.
 */
#ifndef FAIRSHARE_TRES_VECTOR_H
#define FAIRSHARE_TRES_VECTOR_H

#define TRES_MAX_NAMES 4096 /* in one TresNames */

/* Every TresNames begins with these. */
enum
{
	TRES_CPU,
	TRES_MEM,
	TRES_NODE,
	TRES_BILLING
};

/* Numbers the names of TRES from 0, whatever their case, and keeps the vectors made with them. */
typedef struct TresNames TresNames;

typedef struct TresVector
{
	int width;
	double counts[FLEXIBLE_ARRAY_MEMBER]; /* by the number of the name; memory in MiB */
} TresVector;

/* All that it keeps is allocated in the current context. */
extern TresNames *tres_names_create(void);

/* The number of a name, which is added if it is new; the name, in lower case; how many there are.
 */
extern int tres_number(TresNames *names, const char *name, int length);
extern const char *tres_name(const TresNames *names, int number);
extern int tres_name_count(const TresNames *names);

/*
 * The counts of a list such as "cpu=4,mem=16G", which may be NULL. Equal texts give the same
 * pointer. As in tres_count(), gres/gpu is the sum of its types if the list has only those.
 */
extern const TresVector *tres_vector(TresNames *names, const char *text);

static inline double
tres_at(const TresVector *vector, int number)
{
	return number < vector->width ? vector->counts[number] : 0;
}

#endif
