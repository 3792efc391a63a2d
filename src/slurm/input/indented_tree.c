/*
 * indented_tree.c
 *	  A tree that is printed as indentation.
 */
#include "postgres.h"

#include "slurm/input/indented_tree.h"

const char *
indented_parent(IndentedTree *tree, int indent)
{
	while (tree->indents != NIL && llast_int(tree->indents) >= indent)
	{
		tree->indents = list_delete_last(tree->indents);
		pfree(llast(tree->accounts));
		tree->accounts = list_delete_last(tree->accounts);
	}
	return tree->accounts != NIL ? llast(tree->accounts) : NULL;
}

void
indented_enter(Input *input, IndentedTree *tree, int indent, const char *account)
{
	MemoryContext old = MemoryContextSwitchTo(input->context);

	tree->indents = lappend_int(tree->indents, indent);
	tree->accounts = lappend(tree->accounts, pstrdup(account));
	MemoryContextSwitchTo(old);
}
