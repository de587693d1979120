/* engine_parts.h - what an engine and a SQL context hold; for query/ alone. */
#pragma once

#include "base/scheduler.h"
#include "query/engine.h"

struct SkepEngine {
    const SkepSettings *settings;
    SkepFileSystem *fs;
    SkepCache *cache;
    SkepWarehouse *warehouse;
    SkepScheduler *scheduler;
    bool keeps_profiles;
    const SkepSystemTables *system;
};

struct SkepSqlContext {
    SkepEngine *engine;
    char *user;
    SkepSessionCatalog *catalog;
    GMutex lock; /* of `settings` */
    SkepSettings *settings;
};
