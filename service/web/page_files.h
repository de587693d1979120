/* page_files.h - the files of page/, which are compiled into the daemon. */
#pragma once

typedef struct {
    const char *path; /* in a URL */
    const char *content_type;
    const char *text;
} SkepPageFile;

/* NULL if there is none. */
const SkepPageFile *skep_page_file_find(const char *path);
