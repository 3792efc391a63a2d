/*
 * indented_tree.c
 *	  A tree that is printed as indentation.
 */
#include "postgres.h"

#include "slurm/input/indented_tree.h"

const char *
outline_parent(Outline *outline, int indent)
{
	while (outline->indents != NIL && llast_int(outline->indents) >= indent)
	{
		outline->indents = list_delete_last(outline->indents);
		pfree(llast(outline->accounts));
		outline->accounts = list_delete_last(outline->accounts);
	}
	return outline->accounts != NIL ? llast(outline->accounts) : NULL;
}

void
outline_enter(Input *input, Outline *outline, int indent, const char *account)
{
	MemoryContext old = MemoryContextSwitchTo(input->context);

	outline->indents = lappend_int(outline->indents, indent);
	outline->accounts = lappend(outline->accounts, pstrdup(account));
	MemoryContextSwitchTo(old);
}
