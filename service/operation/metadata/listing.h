/* listing.h - what the makers of metadata results share. */
#pragma once

#include "service/operation/metadata/metadata.h"
#include "vector/builder.h"

/* A search pattern: % and * match any run, _ and . one character, and | separates alternatives.
 * Spark passes patterns into a regular expression, and clients rely on `.*`. Case is ignored. */
typedef GPtrArray SkepNamePattern;

/* NULL text matches every name. */
const SkepNamePattern *skep_name_pattern_new(SkepArena *arena, const char *text);
bool skep_name_pattern_matches(const SkepNamePattern *pattern, const char *name);

typedef struct {
    SkepContext *context;
    SkepSessionCatalog *catalog;
    const SkepNamePattern *schemas, *names, *columns;
    char **table_types;
    SkepRows *rows;
} SkepListing;

/* A row is made by setting some of its columns, by name. The others are NULL. */
void skep_listing_set_text(SkepListing *listing, const char *column, const char *text);
void skep_listing_set_number(SkepListing *listing, const char *column, int64_t number);
void skep_listing_end_row(SkepListing *listing);

bool skep_list_schemas(SkepListing *listing, GError **error);
bool skep_list_tables(SkepListing *listing, GError **error);
bool skep_list_table_types(SkepListing *listing, GError **error);
bool skep_list_columns(SkepListing *listing, GError **error);
bool skep_list_functions(SkepListing *listing, GError **error);
bool skep_list_types(SkepListing *listing, GError **error);

/* Sets the columns of a GetColumns row that depend on the type. */
void skep_listing_set_type(SkepListing *listing, const SkepType *type);
