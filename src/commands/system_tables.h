/* system_tables.h - the database `system`, whose rows come from the program around the engine. */
#pragma once

#include "catalog/session_catalog.h"
#include "commands/row_writer.h"

typedef struct {
    void *owner; /* of the tables */
    SkepContext *context;
    bool is_administrator; /* if not, context->user may see only what is theirs */
    SkepRowWriter *row;
} SkepSystemCall;

typedef struct {
    const char *name;
    const char *columns; /* as in CREATE TABLE */
    bool (*fill)(const SkepSystemCall *call, GError **error);
} SkepSystemTable;

typedef struct SkepSystemTables {
    const SkepSystemTable *items; /* sorted by name */
    size_t n;
    void *owner;
} SkepSystemTables;

/* Turns system.name into its rows, as of the analysis. */
extern const SkepRule skep_resolve_system_tables;

SkepNameList skep_system_table_names(const SkepSessionCatalog *catalog, SkepArena *arena);
