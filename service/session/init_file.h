/* init_file.h - the statements that every new session runs first. */
#pragma once

#include "base/settings.h"

#define SKEP_INIT_FILE_NAME ".hiverc"

extern const SkepSetting skep_setting_init_file;

typedef struct {
    char *text;
    char *place; /* FILE:LINE */
} SkepInitStatement;

/* An array of SkepInitStatement, which is empty if there is no file. */
GArray *skep_init_file_read(const SkepSettings *settings, GError **error);
