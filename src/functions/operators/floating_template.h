/* floating_template.h - included for FLOAT and DOUBLE, with T and TYPED(name) defined. */

/* Returns whether it divided by zero. */
static SKEP_SIMD bool TYPED(loop)(SkepArithmetic operation, const T *restrict a,
                                  const T *restrict b, T *restrict out, size_t n)
{
    int zeros = 0;
    switch (operation) {
    case SKEP_ADD:
        for (size_t row = 0; row < n; row++)
            out[row] = a[row] + b[row];
        break;
    case SKEP_SUBTRACT:
        for (size_t row = 0; row < n; row++)
            out[row] = a[row] - b[row];
        break;
    case SKEP_MULTIPLY:
        for (size_t row = 0; row < n; row++)
            out[row] = a[row] * b[row];
        break;
    case SKEP_DIVIDE:
        for (size_t row = 0; row < n; row++) {
            out[row] = a[row] / b[row];
            zeros |= b[row] == 0;
        }
        break;
    default:
        for (size_t row = 0; row < n; row++) {
            out[row] = (T) fmod(a[row], b[row]);
            if (operation == SKEP_POSITIVE_REMAINDER && out[row] < 0)
                out[row] = (T) fmod(out[row] + b[row], b[row]);
            zeros |= b[row] == 0;
        }
    }
    return zeros;
}

static bool TYPED(arithmetic)(SkepCall *call, SkepVector *out, GError **error)
{
    const T *b = call->args[1].data;
    if (!TYPED(loop)(skep_call_choice(call), call->args[0].data, b, out->data, call->n_rows))
        return true;
    for (size_t row = 0; row < call->n_rows; row++) {
        if (b[row] == 0 && !skep_reject_zero_divisor(call, out, row, error))
            return false;
    }
    return true;
}

static bool TYPED(negate)(SkepCall *call, SkepVector *out, GError **error)
{
    const T *in = call->args[0].data;
    T *results = out->data;
    for (size_t row = 0; row < call->n_rows; row++)
        results[row] = -in[row];
    return true;
}

#undef T
#undef TYPED
