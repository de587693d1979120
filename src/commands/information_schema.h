/* information_schema.h - the catalog as the standard's views. */
#pragma once

#include "catalog/session_catalog.h"

/* Turns information_schema.name into its rows, as of the analysis. */
extern const SkepRule skep_resolve_information_schema;

SkepNameList skep_information_schema_names(SkepArena *arena);
