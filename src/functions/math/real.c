/* real.c - functions of real numbers: roots, powers, logarithms and trigonometry. */
#include <math.h>

#include "functions/arguments.h"

typedef struct {
    double (*of_one)(double);
    double (*of_two)(double, double);
    bool has_floor; /* arguments up to `floor` give NULL, as in Hive */
    double floor;
} RealFunction;

static bool apply(SkepCall *call, SkepVector *out, GError **error)
{
    const RealFunction *function = call->prepared;
    const double *a = call->args[0].data;
    const double *b = call->args[call->n_args - 1].data;
    double *results = out->data;
    for (size_t row = 0; row < call->n_rows; row++)
        results[row] =
            call->n_args == 1 ? function->of_one(a[row]) : function->of_two(a[row], b[row]);
    for (size_t row = 0; function->has_floor && row < call->n_rows; row++) {
        if (a[row] <= function->floor || b[row] <= function->floor)
            skep_call_set_null(call, out, row);
    }
    return true;
}

static bool constant(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++)
        ((double *) out->data)[row] = *(const double *) call->prepared;
    return true;
}

static double cotangent(double x)
{
    return 1 / tan(x);
}

static double secant(double x)
{
    return 1 / cos(x);
}

static double cosecant(double x)
{
    return 1 / sin(x);
}

static double to_degrees(double x)
{
    return x * (180 / G_PI);
}

static double to_radians(double x)
{
    return x * (G_PI / 180);
}

static double sign_of(double x)
{
    return x == 0 || isnan(x) ? x : copysign(1, x);
}

static double logarithm(double base, double x)
{
    return log(x) / log(base);
}

static double binary_logarithm(double x)
{
    return logarithm(2, x);
}

/* C makes 1 of pow(1, NaN) and pow(-1, Infinity), and Java makes NaN. */
static double power(double base, double exponent)
{
    return fabs(base) == 1 && !isfinite(exponent) ? NAN : pow(base, exponent);
}

/* Adding zero drops the sign of a zero, as Spark does. */
static double angle(double y, double x)
{
    return atan2(y + 0.0, x + 0.0);
}

static bool interval_sign(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++)
        ((double *) out->data)[row] = sign_of((double) skep_vector_integer(&call->args[0], row));
    return true;
}

#define OF_ONE(function)                                                                           \
    {                                                                                              \
        .signature = "(x DOUBLE) -> DOUBLE", .kernel = apply, .flags = SKEP_RUNS_OVER_NULLS,       \
        .prepared = &(const RealFunction){ .of_one = function },                                   \
    }
#define OF_ONE_ABOVE(limit, function)                                                              \
    {                                                                                              \
        .signature = "(x DOUBLE) -> DOUBLE", .kernel = apply, .flags = SKEP_MAY_GIVE_NULL,         \
        .prepared =                                                                                \
            &(const RealFunction){ .of_one = function, .has_floor = true, .floor = limit },        \
    }
#define OF_TWO(parameters, function)                                                               \
    {                                                                                              \
        .signature = parameters " -> DOUBLE", .kernel = apply,                                     \
        .prepared = &(const RealFunction){ .of_two = function },                                   \
    }

const SkepFunction skep_real_functions[] = {
    {
        .name = "sqrt",
        .doc = "The square root of x; NaN if x is negative.",
        .examples = SKEP_EXAMPLES({ "sqrt(6.25)", "2.5" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(sqrt)),
    },
    {
        .name = "cbrt",
        .doc = "The cube root of x.",
        .examples = SKEP_EXAMPLES({ "cbrt(-8)", "-2.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(cbrt)),
    },
    {
        .name = "exp",
        .doc = "e to the power of x.",
        .examples = SKEP_EXAMPLES({ "exp(0)", "1.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(exp)),
    },
    {
        .name = "expm1",
        .doc = "exp(x) - 1, precise for small x.",
        .examples = SKEP_EXAMPLES({ "expm1(0)", "0.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(expm1)),
    },
    {
        .name = "power",
        .aliases = SKEP_ALIASES("pow"),
        .doc = "base to the power of the exponent.",
        .examples = SKEP_EXAMPLES({ "power(2, 10)", "1024.0" }),
        .overloads = SKEP_OVERLOADS(OF_TWO("(base DOUBLE, exponent DOUBLE)", power)),
    },
    {
        .name = "hypot",
        .doc = "The square root of x * x + y * y, without overflow on the way.",
        .examples = SKEP_EXAMPLES({ "hypot(5, 12)", "13.0" }),
        .overloads = SKEP_OVERLOADS(OF_TWO("(x DOUBLE, y DOUBLE)", hypot)),
    },
    {
        .name = "ln",
        .doc = "The natural logarithm; NULL unless x is positive.",
        .examples = SKEP_EXAMPLES({ "ln(1)", "0.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE_ABOVE(0, log)),
    },
    {
        .name = "log",
        .doc = "The logarithm to a base, or else to e; NULL unless both are positive.",
        .examples = SKEP_EXAMPLES({ "log(2, 8)", "3.0" }),
        .overloads = SKEP_OVERLOADS(
            OF_ONE_ABOVE(0, log),
            {
                .signature = "(base DOUBLE, x DOUBLE) -> DOUBLE",
                .kernel = apply,
                .flags = SKEP_MAY_GIVE_NULL,
                .prepared = &(const RealFunction){ .of_two = logarithm, .has_floor = true },
            }),
    },
    {
        .name = "log10",
        .doc = "The logarithm to base 10; NULL unless x is positive.",
        .examples = SKEP_EXAMPLES({ "log10(1000)", "3.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE_ABOVE(0, log10)),
    },
    {
        .name = "log2",
        .doc = "The logarithm to base 2; NULL unless x is positive.",
        .examples = SKEP_EXAMPLES({ "log2(16)", "4.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE_ABOVE(0, binary_logarithm)),
    },
    {
        .name = "log1p",
        .doc = "ln(1 + x), precise for small x; NULL unless x is above -1.",
        .examples = SKEP_EXAMPLES({ "log1p(0)", "0.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE_ABOVE(-1, log1p)),
    },
    {
        .name = "sin",
        .doc = "The sine of x radians.",
        .examples = SKEP_EXAMPLES({ "sin(0)", "0.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(sin)),
    },
    {
        .name = "cos",
        .doc = "The cosine of x radians.",
        .examples = SKEP_EXAMPLES({ "cos(0)", "1.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(cos)),
    },
    {
        .name = "tan",
        .doc = "The tangent of x radians.",
        .examples = SKEP_EXAMPLES({ "tan(0)", "0.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(tan)),
    },
    {
        .name = "cot",
        .doc = "1 / tan(x).",
        .examples = SKEP_EXAMPLES({ "cot(0)", "Infinity" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(cotangent)),
    },
    {
        .name = "sec",
        .doc = "1 / cos(x).",
        .examples = SKEP_EXAMPLES({ "sec(0)", "1.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(secant)),
    },
    {
        .name = "csc",
        .doc = "1 / sin(x).",
        .examples = SKEP_EXAMPLES({ "csc(pi() / 2)", "1.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(cosecant)),
    },
    {
        .name = "asin",
        .doc = "The angle in radians whose sine is x.",
        .examples = SKEP_EXAMPLES({ "asin(0)", "0.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(asin)),
    },
    {
        .name = "acos",
        .doc = "The angle in radians whose cosine is x.",
        .examples = SKEP_EXAMPLES({ "acos(1)", "0.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(acos)),
    },
    {
        .name = "atan",
        .doc = "The angle in radians whose tangent is x.",
        .examples = SKEP_EXAMPLES({ "atan(0)", "0.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(atan)),
    },
    {
        .name = "atan2",
        .doc = "The angle in radians from the x axis to the point (x, y).",
        .examples = SKEP_EXAMPLES({ "atan2(0, -1)", "3.141592653589793" }),
        .overloads = SKEP_OVERLOADS(OF_TWO("(y DOUBLE, x DOUBLE)", angle)),
    },
    {
        .name = "sinh",
        .doc = "The hyperbolic sine of x.",
        .examples = SKEP_EXAMPLES({ "sinh(0)", "0.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(sinh)),
    },
    {
        .name = "cosh",
        .doc = "The hyperbolic cosine of x.",
        .examples = SKEP_EXAMPLES({ "cosh(0)", "1.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(cosh)),
    },
    {
        .name = "tanh",
        .doc = "The hyperbolic tangent of x.",
        .examples = SKEP_EXAMPLES({ "tanh(100)", "1.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(tanh)),
    },
    {
        .name = "asinh",
        .doc = "The inverse of sinh.",
        .examples = SKEP_EXAMPLES({ "asinh(0)", "0.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(asinh)),
    },
    {
        .name = "acosh",
        .doc = "The inverse of cosh; NaN below 1.",
        .examples = SKEP_EXAMPLES({ "acosh(1)", "0.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(acosh)),
    },
    {
        .name = "atanh",
        .doc = "The inverse of tanh; NaN outside -1 to 1.",
        .examples = SKEP_EXAMPLES({ "atanh(1)", "Infinity" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(atanh)),
    },
    {
        .name = "degrees",
        .doc = "x radians in degrees.",
        .examples = SKEP_EXAMPLES({ "degrees(pi())", "180.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(to_degrees)),
    },
    {
        .name = "radians",
        .doc = "x degrees in radians.",
        .examples = SKEP_EXAMPLES({ "radians(180)", "3.141592653589793" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(to_radians)),
    },
    {
        .name = "rint",
        .doc = "The nearest whole number, as a DOUBLE. A tie goes to the even one.",
        .examples = SKEP_EXAMPLES({ "rint(2.5)", "2.0" }),
        .overloads = SKEP_OVERLOADS(OF_ONE(rint)),
    },
    {
        .name = "signum",
        .aliases = SKEP_ALIASES("sign"),
        .doc = "-1.0, 0.0 or 1.0, as x is negative, zero or positive.",
        .examples = SKEP_EXAMPLES({ "sign(-7)", "-1.0" }),
        .overloads =
            SKEP_OVERLOADS(OF_ONE(sign_of), { .signature = "(x YEAR_MONTH|DAY_TIME) -> DOUBLE",
                                              .kernel = interval_sign }),
    },
    {
        .name = "pi",
        .doc = "The ratio of a circle's circumference to its diameter.",
        .examples = SKEP_EXAMPLES({ "pi()", "3.141592653589793" }),
        .overloads = SKEP_OVERLOADS({ .signature = "() -> DOUBLE",
                                      .kernel = constant,
                                      .prepared = &(const double){ G_PI } }),
    },
    {
        .name = "e",
        .doc = "The base of natural logarithms.",
        .examples = SKEP_EXAMPLES({ "e()", "2.718281828459045" }),
        .overloads = SKEP_OVERLOADS({ .signature = "() -> DOUBLE",
                                      .kernel = constant,
                                      .prepared = &(const double){ G_E } }),
    },
    { 0 },
};
