/*
 * host_list.c
 *	  Slurm's host lists, such as "n[01-16,20],gpu1".
 */
#include "postgres.h"

#include <ctype.h>

#include "miscadmin.h"

#include "base/host_list.h"

typedef struct Expansion
{
	HostCallback callback;
	void *arg;
	int count;
	char name[HOST_NAME_SIZE];
} Expansion;

/* Completes the first "length" bytes of the name in every way that "pattern" allows. */
static bool
expand(Expansion *expansion, size_t length, const char *pattern)
{
	size_t plain = strcspn(pattern, "[,");
	char *p = unconstify(char *, pattern) + plain;
	const char *closing = *p == '[' ? strchr(p, ']') : p;
	char *name = expansion->name;

	if (length + plain >= HOST_NAME_SIZE || closing == NULL)
		return false;
	memcpy(name + length, pattern, plain);
	length += plain;
	if (*p != '[')
	{
		CHECK_FOR_INTERRUPTS();
		name[length] = '\0';
		if (length > 0)
			expansion->callback(name, expansion->arg);
		return ++expansion->count <= HOST_LIST_MAX;
	}

	while (p != closing)
	{
		const char *digits = p + 1;
		long long first = strtoll(digits, &p, 10);
		int width = (int) (p - digits);
		long long last = *p == '-' ? strtoll(p + 1, &p, 10) : first;

		if (!isdigit((unsigned char) *digits) || (*p != ',' && *p != ']') || last < first ||
			last > PG_INT32_MAX || last - first >= HOST_LIST_MAX)
			return false;
		for (long long number = first; number <= last; number++)
		{
			int written = snprintf(name + length, HOST_NAME_SIZE - length, "%0*lld", width, number);

			if (!expand(expansion, length + written, closing + 1))
				return false;
		}
	}
	return true;
}

bool
host_list_each(const char *hosts, HostCallback callback, void *arg)
{
	Expansion expansion = {callback, arg};
	bool in_brackets = false;

	if (!expand(&expansion, 0, hosts))
		return false;
	for (const char *p = hosts; *p; p++)
	{
		if (*p == '[' || *p == ']')
			in_brackets = *p == '[';
		else if (*p == ',' && !in_brackets && !expand(&expansion, 0, p + 1))
			return false;
	}
	return true;
}
