/* scanner.h - finds where a message of the binary protocol ends, and whether it is safe to read.
 *
 * Thrift's own reader trusts the sizes and the nesting that a message declares, so nothing reaches
 * it unscanned. The scanner needs no IDL, allocates nothing, and goes on where it stopped when more
 * bytes come, so a slow sender costs linear time. */
#pragma once

#include "base/error.h"

#define SKEP_SCAN_MAX_DEPTH 32
#define SKEP_SCAN_MAX_NAME_LENGTH 256

typedef enum {
    SKEP_SCAN_COMPLETE,
    SKEP_SCAN_INCOMPLETE,
    SKEP_SCAN_MALFORMED,
} SkepScanStatus;

typedef struct {
    size_t max_bytes;
    size_t max_values; /* each costs the generated reader an allocation */
} SkepScanLimits;

typedef struct {
    bool is_struct;
    uint8_t element_types[2]; /* a map's alternate */
    size_t n_remaining;
} SkepScanLevel;

typedef struct {
    SkepScanLimits limits;
    size_t offset; /* the message's length, once it is complete */
    size_t n_values;
    size_t depth;
    SkepScanLevel levels[SKEP_SCAN_MAX_DEPTH];
} SkepScanner;

void skep_scanner_init(SkepScanner *scanner, SkepScanLimits limits);
/* `bytes` is all that has come since the message began. MALFORMED sets *error. */
SkepScanStatus skep_scanner_scan(SkepScanner *scanner, const uint8_t *bytes, size_t length,
                                 GError **error);

/* Whether `bytes` is exactly one message. */
bool skep_scan_whole_message(SkepScanLimits limits, const uint8_t *bytes, size_t length,
                             GError **error);
/* Fails if a message of `length` bytes is past the limit. */
bool skep_scan_check_length(SkepScanLimits limits, size_t length, GError **error);
