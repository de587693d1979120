/* expr_list.c - lists of expressions, and the map from ids to expressions. */
#include "plan/expr.h"

void skep_exprs_add(SkepArena *arena, SkepExprList *list, const SkepExpr *expr)
{
    list->items = skep_arena_grow_array(arena, list->items, list->n, sizeof(SkepExpr *));
    list->items[list->n++] = expr;
}

void skep_exprs_add_all(SkepArena *arena, SkepExprList *list, SkepExprList more)
{
    for (size_t i = 0; i < more.n; i++)
        skep_exprs_add(arena, list, more.items[i]);
}

SkepExprList skep_exprs_copy(SkepArena *arena, SkepExprList list)
{
    SkepExprList copy = { 0 };
    skep_exprs_add_all(arena, &copy, list);
    return copy;
}

SkepExprList skep_exprs_concat(SkepArena *arena, SkepExprList first, SkepExprList second)
{
    SkepExprList both = skep_exprs_copy(arena, first);
    skep_exprs_add_all(arena, &both, second);
    return both;
}

SkepExprList skep_exprs_of(SkepArena *arena, const SkepExpr *first, ...)
{
    SkepExprList list = { 0 };
    va_list rest;
    va_start(rest, first);
    for (const SkepExpr *expr = first; expr != NULL; expr = va_arg(rest, const SkepExpr *))
        skep_exprs_add(arena, &list, expr);
    va_end(rest);
    return list;
}

SkepFacts skep_exprs_facts(SkepExprList list)
{
    SkepFacts facts = 0;
    for (size_t i = 0; i < list.n; i++)
        facts |= list.items[i]->facts;
    return facts;
}

bool skep_exprs_resolved(SkepExprList list)
{
    for (size_t i = 0; i < list.n; i++) {
        if (!list.items[i]->resolved)
            return false;
    }
    return true;
}

bool skep_exprs_identical(SkepExprList a, SkepExprList b)
{
    return a.n == b.n && (a.n == 0 || memcmp(a.items, b.items, a.n * sizeof(SkepExpr *)) == 0);
}

ptrdiff_t skep_exprs_find(SkepExprList list, const SkepExpr *expr)
{
    for (size_t i = 0; i < list.n; i++) {
        if (skep_expr_equal(list.items[i], expr))
            return (ptrdiff_t) i;
    }
    return -1;
}

ptrdiff_t skep_exprs_find_id(SkepExprList list, uint32_t id)
{
    for (size_t i = 0; i < list.n; i++) {
        if (list.items[i]->id == id)
            return (ptrdiff_t) i;
    }
    return -1;
}

typedef struct {
    uint32_t id;
    uint32_t place; /* in `values`, from 1; 0 in a free slot */
} IdSlot;

struct SkepIdMap {
    SkepArena *arena;
    SkepExprList values;
    IdSlot *slots;
    unsigned bits;
};

static IdSlot *find_slot(const SkepIdMap *map, uint32_t id)
{
    size_t mask = ((size_t) 1 << map->bits) - 1;
    size_t index = (id * UINT32_C(0x9e3779b9)) >> (32 - map->bits);
    while (map->slots[index].place != 0 && map->slots[index].id != id)
        index = (index + 1) & mask;
    return &map->slots[index];
}

static void resize(SkepIdMap *map, unsigned bits)
{
    const IdSlot *old = map->slots;
    size_t n_old = old == NULL ? 0 : (size_t) 1 << map->bits;
    map->bits = bits;
    map->slots = skep_new_array(map->arena, IdSlot, (size_t) 1 << bits);
    for (size_t i = 0; i < n_old; i++) {
        if (old[i].place != 0)
            *find_slot(map, old[i].id) = old[i];
    }
}

static SkepIdMap *new_map(SkepArena *arena, size_t n_expected)
{
    SkepIdMap *map = skep_new(arena, SkepIdMap);
    map->arena = arena;
    resize(map, MAX(3, skep_bit_width(2 * n_expected)));
    return map;
}

SkepIdMap *skep_id_map_new(SkepArena *arena)
{
    return new_map(arena, 0);
}

SkepIdMap *skep_id_map_of(SkepArena *arena, SkepExprList named)
{
    SkepIdMap *map = new_map(arena, named.n);
    for (size_t i = 0; i < named.n; i++)
        skep_id_map_put(map, named.items[i]->id, named.items[i]);
    return map;
}

void skep_id_map_put(SkepIdMap *map, uint32_t id, const SkepExpr *expr)
{
    IdSlot *slot = find_slot(map, id);
    if (slot->place != 0) {
        map->values.items[slot->place - 1] = expr;
        return;
    }
    skep_exprs_add(map->arena, &map->values, expr);
    *slot = (IdSlot){ id, (uint32_t) map->values.n };
    if (2 * map->values.n > (size_t) 1 << map->bits)
        resize(map, map->bits + 2);
}

const SkepExpr *skep_id_map_get(const SkepIdMap *map, uint32_t id)
{
    uint32_t place = find_slot(map, id)->place;
    return place == 0 ? NULL : map->values.items[place - 1];
}

SkepExprList skep_id_map_values(const SkepIdMap *map)
{
    return skep_exprs_copy(map->arena, map->values);
}
