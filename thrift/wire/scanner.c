/* scanner.c - a walk over a message of the binary protocol, with an explicit stack.
 *
 * Each step takes one value's header, or leaves the scanner as it was if that has not all come. */
#include "thrift/wire/scanner.h"

#include "thrift/wire/bytes.h"

#define LIST_HEADER_SIZE 5
#define MAP_HEADER_SIZE 6
#define FIELD_HEADER_SIZE 3

typedef struct {
    const uint8_t *bytes;
    size_t length;
} Input;

static SkepScanStatus malformed(GError **error, const char *reason)
{
    skep_error_set(error, SKEP_ERROR_PROTOCOL_VIOLATION, SKEP_NO_SPAN,
                   "The Thrift message is malformed: %s.", reason);
    return SKEP_SCAN_MALFORMED;
}

bool skep_scan_check_length(SkepScanLimits limits, size_t length, GError **error)
{
    return length <= limits.max_bytes || skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                                                   "The message is longer than the %zu bytes that "
                                                   "hive.server2.thrift.max.message.size allows.",
                                                   limits.max_bytes);
}

/* Whether the bytes before `end` have come, and may. */
static SkepScanStatus require(const SkepScanner *scanner, Input input, size_t end, GError **error)
{
    if (!skep_scan_check_length(scanner->limits, end, error))
        return SKEP_SCAN_MALFORMED;
    return end <= input.length ? SKEP_SCAN_COMPLETE : SKEP_SCAN_INCOMPLETE;
}

/* The bytes of a value before any that it counts; -1 for a type that does not exist. */
static int header_size(uint8_t type)
{
    switch (type) {
    case T_STRUCT:
        return 0;
    case T_BOOL:
    case T_BYTE:
        return 1;
    case T_I16:
        return 2;
    case T_I32:
    case T_STRING:
        return 4;
    case T_I64:
    case T_DOUBLE:
        return 8;
    case T_LIST:
    case T_SET:
        return LIST_HEADER_SIZE;
    case T_MAP:
        return MAP_HEADER_SIZE;
    default:
        return -1;
    }
}

static SkepScanStatus descend(SkepScanner *scanner, SkepScanLevel level, GError **error)
{
    if (scanner->depth == SKEP_SCAN_MAX_DEPTH)
        return malformed(error, "it is nested too deeply");
    if (!level.is_struct &&
        (header_size(level.element_types[0]) < 0 || header_size(level.element_types[1]) < 0))
        return malformed(error, "a container's elements have an unknown type");
    if (level.n_remaining > scanner->limits.max_values)
        return malformed(error, "it holds too many values");
    scanner->levels[scanner->depth++] = level;
    return SKEP_SCAN_COMPLETE;
}

static SkepScanStatus scan_value(SkepScanner *scanner, Input input, uint8_t type, size_t start,
                                 GError **error)
{
    if (header_size(type) < 0)
        return malformed(error, "a value has an unknown type");
    size_t end = start + header_size(type);
    SkepScanStatus status = require(scanner, input, end, error);
    if (status != SKEP_SCAN_COMPLETE)
        return status;

    const uint8_t *header = input.bytes + start;
    bool counted = type == T_STRING || type == T_LIST || type == T_SET || type == T_MAP;
    int32_t count = counted ? skep_wire_get_i32(input.bytes + end - 4) : 0;
    if (count < 0)
        return malformed(error, "a size is negative");
    if (type == T_STRING) {
        end += count;
        status = require(scanner, input, end, error);
    } else if (type == T_STRUCT) {
        status = descend(scanner, (SkepScanLevel){ .is_struct = true }, error);
    } else if (type == T_MAP) {
        SkepScanLevel map = { false, { header[0], header[1] }, 2 * (size_t) count };
        status = descend(scanner, map, error);
    } else if (counted) {
        status = descend(scanner, (SkepScanLevel){ false, { header[0], header[0] }, count }, error);
    }
    if (status != SKEP_SCAN_COMPLETE)
        return status;
    scanner->offset = end;
    if (++scanner->n_values > scanner->limits.max_values)
        return malformed(error, "it holds too many values");
    return SKEP_SCAN_COMPLETE;
}

static SkepScanStatus scan_field(SkepScanner *scanner, Input input, GError **error)
{
    SkepScanStatus status = require(scanner, input, scanner->offset + 1, error);
    if (status != SKEP_SCAN_COMPLETE)
        return status;
    uint8_t type = input.bytes[scanner->offset];
    if (type != T_STOP)
        return scan_value(scanner, input, type, scanner->offset + FIELD_HEADER_SIZE, error);
    scanner->offset++;
    scanner->depth--;
    return SKEP_SCAN_COMPLETE;
}

static SkepScanStatus scan_element(SkepScanner *scanner, Input input, SkepScanLevel *container,
                                   GError **error)
{
    if (container->n_remaining == 0) {
        scanner->depth--;
        return SKEP_SCAN_COMPLETE;
    }
    uint8_t type = container->element_types[container->n_remaining % 2];
    SkepScanStatus status = scan_value(scanner, input, type, scanner->offset, error);
    container->n_remaining -= status == SKEP_SCAN_COMPLETE;
    return status;
}

/* The version and kind, the method's name, and the sequence number. */
static SkepScanStatus scan_envelope(SkepScanner *scanner, Input input, GError **error)
{
    static const uint8_t version[] = { 0x80, 0x01 };
    if (input.length == 0)
        return SKEP_SCAN_INCOMPLETE;
    if (memcmp(input.bytes, version, MIN(input.length, sizeof version)) != 0)
        return malformed(error, "it does not begin as the strict binary protocol does");
    if (input.length < 8)
        return SKEP_SCAN_INCOMPLETE;
    int32_t name_length = skep_wire_get_i32(input.bytes + 4);
    if (name_length < 0 || name_length > SKEP_SCAN_MAX_NAME_LENGTH)
        return malformed(error, "the method's name is too long");
    return scan_value(scanner, input, T_STRUCT, 8 + (size_t) name_length + 4, error);
}

void skep_scanner_init(SkepScanner *scanner, SkepScanLimits limits)
{
    scanner->limits = limits;
    scanner->offset = 0;
    scanner->n_values = 0;
    scanner->depth = 0;
}

SkepScanStatus skep_scanner_scan(SkepScanner *scanner, const uint8_t *bytes, size_t length,
                                 GError **error)
{
    Input input = { bytes, length };
    SkepScanStatus status = SKEP_SCAN_COMPLETE;
    if (scanner->offset == 0)
        status = scan_envelope(scanner, input, error);
    while (status == SKEP_SCAN_COMPLETE && scanner->depth > 0) {
        SkepScanLevel *level = &scanner->levels[scanner->depth - 1];
        status = level->is_struct ? scan_field(scanner, input, error)
                                  : scan_element(scanner, input, level, error);
    }
    return status;
}

bool skep_scan_whole_message(SkepScanLimits limits, const uint8_t *bytes, size_t length,
                             GError **error)
{
    SkepScanner scanner;
    skep_scanner_init(&scanner, limits);
    SkepScanStatus status = skep_scanner_scan(&scanner, bytes, length, error);
    if (status == SKEP_SCAN_INCOMPLETE)
        status = malformed(error, "it is cut short");
    else if (status == SKEP_SCAN_COMPLETE && scanner.offset < length)
        status = malformed(error, "more bytes follow its end");
    return status == SKEP_SCAN_COMPLETE;
}
