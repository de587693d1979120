/* plain_strings.c - strings one after the other, each behind its length. */
#include "storage/formats/plain_strings.h"

#define LENGTH_SIZE sizeof(uint32_t)

/* A PLAIN string begins just as a SkepString does, so a view is two masked words. Lengths vary
 * too much for a branch. */
static inline SkepString view_plain_string(const uint8_t *start, uint32_t length)
{
    static const uint64_t masks[][2] = {
        { 0xffffffff, 0 },
        { 0xffffffffff, 0 },
        { 0xffffffffffff, 0 },
        { 0xffffffffffffff, 0 },
        { UINT64_MAX, 0 },
        { UINT64_MAX, 0xff },
        { UINT64_MAX, 0xffff },
        { UINT64_MAX, 0xffffff },
        { UINT64_MAX, 0xffffffff },
        { UINT64_MAX, 0xffffffffff },
        { UINT64_MAX, 0xffffffffffff },
        { UINT64_MAX, 0xffffffffffffff },
        { UINT64_MAX, UINT64_MAX },
        { UINT64_MAX, 0 },
    };
    const uint64_t *mask = masks[MIN(length, SKEP_STRING_INLINE + 1)];
    uint64_t address =
        (uintptr_t) (start + LENGTH_SIZE) & -(uint64_t) (length > SKEP_STRING_INLINE);
    return (SkepString){ .words = { skep_load64(start) & mask[0],
                                    (skep_load64(start + 8) & mask[1]) | address } };
}

/* Views them too, unless `strings` is NULL. */
static SKEP_ALWAYS_INLINE bool pass_strings(SkepInput *input, size_t n_values, SkepString *strings)
{
    const uint8_t *start = input->next;
    size_t size = skep_input_left(input);
    size_t offset = 0;
    for (size_t i = 0; i < n_values; i++) {
        uint32_t length = skep_load32(start + offset);
        if (strings != NULL)
            strings[i] = view_plain_string(start + offset, length);
        offset += LENGTH_SIZE + length;
        if (G_UNLIKELY(offset > size))
            return false;
    }
    input->next += offset;
    return true;
}

bool skep_plain_strings_walk(SkepInput *input, size_t n_values, const uint32_t *picks,
                             size_t n_picks, SkepString *strings)
{
    if (picks == NULL)
        return pass_strings(input, n_values, strings);
    size_t passed = 0;
    for (size_t i = 0; i < n_picks; passed = picks[i++] + 1) {
        if (!pass_strings(input, picks[i] - passed, NULL) || !pass_strings(input, 1, strings + i))
            return false;
    }
    return pass_strings(input, n_values - passed, NULL);
}

/* A short SkepString is a PLAIN value already, and a long one begins as its value does. */
void skep_plain_strings_append(SkepBytes *bytes, const SkepString *strings, size_t n_values)
{
    size_t size = n_values * sizeof(uint32_t);
    for (size_t i = 0; i < n_values; i++)
        size += strings[i].length;
    uint8_t *next = skep_bytes_extend(bytes, size);
    for (size_t i = 0; i < n_values; i++) {
        memcpy(next, &strings[i], sizeof(SkepString));
        if (strings[i].length > SKEP_STRING_INLINE)
            memcpy(next + sizeof(uint32_t), strings[i].large.bytes, strings[i].length);
        next += sizeof(uint32_t) + strings[i].length;
    }
}
