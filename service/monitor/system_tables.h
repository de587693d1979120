/* system_tables.h - the rows of the database `system`. */
#pragma once

#include "commands/system_tables.h"
#include "service/cli_service.h"

SkepSystemTables skep_system_tables_of(SkepCliService *cli);
