/* absent_catalog.h - what stands for the catalog while the data directory has not been opened.
 *
 * Queries over files and temporary objects work with it. Whatever needs a stored object or the
 * journal fails before it has done anything, and sets a flag, so that the caller can open the data
 * directory and run the statement again. */
#pragma once

#include "catalog/external_catalog.h"

/* The flag must outlive it. */
SkepExternalCatalog *skep_absent_catalog_new(_Atomic bool *missed);
