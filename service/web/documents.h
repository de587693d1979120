/* documents.h - the JSON that the page asks for. Nothing else relies on its shape. */
#pragma once

#include "service/web/readings.h"

/* Statements, sessions and the given SkepReadings. `started` is in milliseconds since 1970. */
void skep_document_overview(GString *text, SkepCliService *cli, const SkepViewer *viewer,
                            const GArray *readings, int64_t started);
/* One statement with its plan. False if the viewer sees none with that id. */
bool skep_document_query(GString *text, SkepCliService *cli, const SkepViewer *viewer,
                         const char *query_id);
