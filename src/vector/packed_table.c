/* packed_table.c - tests packed integers against a table with a byte for each value.
 *
 * Loading bytes one by one beats the processor's gather instruction, and needs no test of bounds,
 * as long as the table stays in the processor's cache. */
#include "vector/packed.h"

static SKEP_ALWAYS_INLINE void test_all(const void *data, size_t width, const uint8_t *verdicts,
                                        size_t n_rows, uint64_t *passed)
{
    memset(passed, 0, SKEP_ROW_SET_WORDS * sizeof *passed);
    size_t row = 0;
    for (; row + 16 <= n_rows; row += 16) {
        unsigned bits = 0;
#pragma GCC unroll 16
        for (size_t i = 16; i > 0; i--)
            bits = 2 * bits + verdicts[skep_packed_load(data, width, row + i - 1)];
        ((uint16_t *) passed)[row / 16] = (uint16_t) bits;
    }
    for (; row < n_rows; row++)
        passed[row / 64] |= (uint64_t) verdicts[skep_packed_load(data, width, row)] << row % 64;
}

static SKEP_ALWAYS_INLINE void test_listed(const void *data, size_t width, const uint8_t *verdicts,
                                           SkepRowSet *rows)
{
    const uint32_t *listed = skep_row_set_list(rows);
    size_t n_listed = rows->n_selected;
    size_t n_passed = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < n_listed; i++) {
        uint32_t row = listed[i];
        rows->list[n_passed] = row;
        n_passed += verdicts[skep_packed_load(data, width, row)];
    }
    skep_row_set_listed(rows, n_passed);
}

static SKEP_ALWAYS_INLINE void test_rows(const SkepPacked *packed, size_t width,
                                         const uint8_t *verdicts, bool keeps_nulls,
                                         SkepRowSet *rows)
{
    const uint64_t *valid = packed->valid;
    bool is_dense =
        skep_row_set_is_full(rows) || (rows->has_bits && rows->n_selected * 3 > rows->n_rows);
    if (!is_dense && !(keeps_nulls && valid != NULL)) {
        test_listed(packed->data, width, verdicts, rows);
        if (valid != NULL)
            skep_row_set_intersect(rows, valid);
        return;
    }
    uint64_t passed[SKEP_ROW_SET_WORDS];
    test_all(packed->data, width, verdicts, packed->n_rows, passed);
    for (size_t i = 0; valid != NULL && i < skep_bitmap_words(packed->n_rows); i++)
        passed[i] = keeps_nulls ? passed[i] | ~valid[i] : passed[i] & valid[i];
    skep_row_set_intersect(rows, passed);
}

void skep_packed_filter_by_table(const SkepPacked *packed, const SkepValueTable *table,
                                 SkepRowSet *rows)
{
    const uint8_t *verdicts = table->verdicts + (packed->base - table->low);
    if (packed->width == 1)
        test_rows(packed, 1, verdicts, table->keeps_nulls, rows);
    else if (packed->width == 2)
        test_rows(packed, 2, verdicts, table->keeps_nulls, rows);
    else
        test_rows(packed, 4, verdicts, table->keeps_nulls, rows);
}
