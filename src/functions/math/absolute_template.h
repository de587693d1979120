/* absolute_template.h - included once for each integer type, with T and TYPED(name) defined. */

/* Returns whether any result is still negative, as only the type's minimum is. */
static SKEP_SIMD bool TYPED(absolute_loop)(const T *restrict in, T *restrict out, size_t n_rows)
{
    T signs = 0;
    for (size_t row = 0; row < n_rows; row++) {
        out[row] = in[row] < 0 ? (T) -in[row] : in[row];
        signs |= out[row];
    }
    return signs < 0;
}

static bool TYPED(absolute)(SkepCall *call, SkepVector *out, GError **error)
{
    bool suspect = TYPED(absolute_loop)(call->args[0].data, out->data, call->n_rows);
    return !suspect || check_overflow(call, out, error);
}

#undef T
#undef TYPED
