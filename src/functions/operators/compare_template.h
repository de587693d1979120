/* compare_template.h - included once for each type of number, with T and TYPED(name) defined.
 *
 * NaN equals itself and is the greatest value. For integers, the tests for it compile to nothing.
 */

static SKEP_SIMD void TYPED(compare)(SkepComparison comparison, const void *left, const void *right,
                                     uint8_t *restrict out, size_t n)
{
    const T *a = left;
    const T *b = right;
    if (comparison == SKEP_LESS) {
        for (size_t row = 0; row < n; row++)
            out[row] = !(a[row] >= b[row]) & !IS_NAN(a[row]);
    } else if (comparison == SKEP_LESS_OR_EQUAL) {
        for (size_t row = 0; row < n; row++)
            out[row] = (a[row] <= b[row]) | IS_NAN(b[row]);
    } else {
        for (size_t row = 0; row < n; row++)
            out[row] = (a[row] == b[row]) | (IS_NAN(a[row]) & IS_NAN(b[row]));
    }
}

#undef T
#undef TYPED
