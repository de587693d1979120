/* statements.c - tells statements apart by their first words. */
#include "parser/grammar.h"

const SkepPlan *skep_take_statement(SkepParser *parser)
{
    return skep_take_query(parser);
}
