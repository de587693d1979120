/* integers_template.h - included once for each integer type, with T and TYPED(name) defined.
 *
 * The loops wrap around, and return whether any row may have done so. */

static SKEP_SIMD bool TYPED(add)(const T *restrict a, const T *restrict b, T *restrict out,
                                 size_t n)
{
    T signs = 0;
    for (size_t row = 0; row < n; row++) {
        out[row] = (T) (a[row] + b[row]);
        signs |= (a[row] ^ out[row]) & (b[row] ^ out[row]);
    }
    return signs < 0;
}

static SKEP_SIMD bool TYPED(subtract)(const T *restrict a, const T *restrict b, T *restrict out,
                                      size_t n)
{
    T signs = 0;
    for (size_t row = 0; row < n; row++) {
        out[row] = (T) (a[row] - b[row]);
        signs |= (a[row] ^ b[row]) & (a[row] ^ out[row]);
    }
    return signs < 0;
}

static SKEP_SIMD bool TYPED(multiply)(const T *restrict a, const T *restrict b, T *restrict out,
                                      size_t n)
{
    const unsigned sign_bit = 8 * sizeof(T) - 1;
    T a_bits = 0;
    T b_bits = 0;
    for (size_t row = 0; row < n; row++) {
        out[row] = (T) (a[row] * b[row]);
        a_bits |= a[row] ^ (a[row] >> sign_bit);
        b_bits |= b[row] ^ (b[row] >> sign_bit);
    }
    return skep_bit_width(a_bits) + skep_bit_width(b_bits) >= sign_bit;
}

static bool TYPED(arithmetic)(SkepCall *call, SkepVector *out, GError **error)
{
    const T *a = call->args[0].data;
    const T *b = call->args[1].data;
    switch (skep_call_choice(call)) {
    case SKEP_ADD:
        return !TYPED(add)(a, b, out->data, call->n_rows) || check_rows(call, out, error);
    case SKEP_SUBTRACT:
        return !TYPED(subtract)(a, b, out->data, call->n_rows) || check_rows(call, out, error);
    case SKEP_MULTIPLY:
        return !TYPED(multiply)(a, b, out->data, call->n_rows) || check_rows(call, out, error);
    default:
        return divide_integers(call, out, error);
    }
}

static bool TYPED(negate)(SkepCall *call, SkepVector *out, GError **error)
{
    const T *in = call->args[0].data;
    T *results = out->data;
    T signs = 0;
    for (size_t row = 0; row < call->n_rows; row++) {
        results[row] = (T) -in[row];
        signs |= in[row] & results[row];
    }
    return signs >= 0 || check_rows(call, out, error);
}

#undef T
#undef TYPED
