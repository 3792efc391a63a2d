/*
 * compat.h
 *	  The differences between PostgreSQL 14 and 18. No other file tests the version.
 */
#ifndef FAIRSHARE_COMPAT_H
#define FAIRSHARE_COMPAT_H

#if PG_VERSION_NUM < 140000
#error "fairshare needs PostgreSQL 14 or later"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

/* The JSON parser's callbacks gained a result, and its lexer an argument. */
#if PG_VERSION_NUM >= 160000
#define JSON_ACTION JsonParseErrorType
#define JSON_ACTION_DONE return JSON_SUCCESS
#else
#define JSON_ACTION void
#define JSON_ACTION_DONE ((void) 0)
#endif
#if PG_VERSION_NUM >= 170000
#define json_lexer(text, length, encoding)                                                         \
	makeJsonLexContextCstringLen(NULL, text, length, encoding, true)
#else
#define json_lexer(text, length, encoding)                                                         \
	makeJsonLexContextCstringLen(text, length, encoding, true)
#endif

#endif
