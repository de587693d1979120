/* handle.h - what a client holds of a session or an operation.
 *
 * The guid names it, and may be logged. The secret proves that the client was given it. */
#pragma once

#include "base/compiler.h"

#define SKEP_HANDLE_PART_SIZE 16

typedef struct {
    uint8_t guid[SKEP_HANDLE_PART_SIZE];
    uint8_t secret[SKEP_HANDLE_PART_SIZE];
} SkepHandle;

SkepHandle skep_handle_random(void);
/* The guid, written as a UUID. The caller frees it. */
char *skep_handle_text(const SkepHandle *handle);

/* A GHashTable whose keys are handles that its values hold. */
GHashTable *skep_handle_table_new(void);
