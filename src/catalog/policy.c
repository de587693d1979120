/* policy.c - reads and indexes the catalog's grants, and changes them. */
#include "catalog/policy.h"

#include "catalog/documents.h"
#include "storage/fs/path.h"

#define KEY_DIGITS 32

struct SkepPolicy {
    int64_t version;
    SkepArena *arena;
    SkepGrantList grants;
    GHashTable *by_identity; /* a set of the grants */
    GHashTable *by_object;   /* SkepGrantLists */
    GHashTable *holders;     /* by SkepPrincipal */
};

/* A table is known by its id, so that no later one of its name inherits its grants. */
static const char *object_name(const SkepObject *object)
{
    if (object->kind == SKEP_OBJECT_DATABASE)
        return object->database;
    return object->kind == SKEP_OBJECT_TABLE || object->name == NULL ? "" : object->name;
}

static guint hash_object(gconstpointer key)
{
    const SkepObject *object = key;
    return g_str_hash(object_name(object)) ^ g_int64_hash(&object->table_id);
}

static gboolean same_object(gconstpointer first, gconstpointer second)
{
    const SkepObject *a = first;
    const SkepObject *b = second;
    return a->kind == b->kind && a->table_id == b->table_id &&
           strcmp(object_name(a), object_name(b)) == 0;
}

static guint hash_principal(gconstpointer principal)
{
    return g_str_hash(((const SkepPrincipal *) principal)->name);
}

static gboolean same_principal(gconstpointer a, gconstpointer b)
{
    return skep_principal_equal(*(const SkepPrincipal *) a, *(const SkepPrincipal *) b);
}

static guint hash_grant(gconstpointer key)
{
    const SkepGrant *grant = key;
    return (hash_object(&grant->object) * 31) + hash_principal(&grant->grantee) + grant->privilege;
}

static gboolean same_grant(gconstpointer first, gconstpointer second)
{
    const SkepGrant *a = first;
    const SkepGrant *b = second;
    return a->privilege == b->privilege && same_object(&a->object, &b->object) &&
           skep_principal_equal(a->grantee, b->grantee);
}

/* Reading. */

static GHashTable *index_new(SkepArena *arena, GHashFunc hash, GEqualFunc equal)
{
    return skep_arena_own(arena, g_hash_table_new(hash, equal),
                          (GDestroyNotify) g_hash_table_unref);
}

/* One that is not there yet starts as zeroes. */
static void *index_entry(SkepArena *arena, GHashTable *index, const void *key, size_t size)
{
    void *entry = g_hash_table_lookup(index, key);
    if (entry == NULL) {
        entry = skep_arena_alloc_zeroed(arena, size);
        g_hash_table_insert(index, (void *) key, entry);
    }
    return entry;
}

void skep_grants_add(SkepArena *arena, SkepGrantList *list, const SkepGrant *grant)
{
    list->items = skep_arena_grow_array(arena, (void *) list->items, list->n, sizeof(SkepGrant *));
    list->items[list->n++] = grant;
}

static void index_grant(SkepPolicy *policy, const SkepGrant *grant)
{
    SkepArena *arena = policy->arena;
    skep_grants_add(arena, &policy->grants, grant);
    g_hash_table_add(policy->by_identity, (void *) grant);
    skep_grants_add(
        arena, index_entry(arena, policy->by_object, &grant->object, sizeof(SkepGrantList)), grant);
    if (grant->privilege == SKEP_PRIVILEGE_OWNERSHIP)
        return;

    SkepHolder *holder = index_entry(arena, policy->holders, &grant->grantee, sizeof(SkepHolder));
    holder->principal = grant->grantee;
    if (holder->holdings == NULL)
        holder->holdings = index_new(arena, hash_object, same_object);
    skep_grants_add(arena, &holder->grants[grant->object.kind], grant);
    SkepHolding *holding =
        index_entry(arena, holder->holdings, &grant->object, sizeof(SkepHolding));
    holding->held |= 1U << grant->privilege;
    if (grant->grantable)
        holding->grantable |= 1U << grant->privilege;
}

static void policy_clear(void *policy)
{
    skep_arena_free(((SkepPolicy *) policy)->arena);
}

void skep_policy_release(SkepPolicy *policy)
{
    if (policy != NULL)
        g_atomic_rc_box_release_full(policy, policy_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepPolicy, skep_policy_release)

static SkepPolicy *policy_new(int64_t version, SkepOptions stored, GError **error)
{
    g_autoptr(SkepPolicy) policy = g_atomic_rc_box_new0(SkepPolicy);
    SkepArena *arena = policy->arena = skep_arena_new(NULL);
    policy->version = version;
    policy->by_identity = index_new(arena, hash_grant, same_grant);
    policy->by_object = index_new(arena, hash_object, same_object);
    policy->holders = index_new(arena, hash_principal, same_principal);
    for (size_t i = 0; i < stored.n; i++) {
        const SkepGrant *grant = skep_grant_from_document(arena, stored.items[i].value, error);
        if (grant == NULL)
            return NULL;
        index_grant(policy, grant);
    }
    return g_steal_pointer(&policy);
}

static SkepPolicy *latest_policy(SkepWarehouse *warehouse)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&warehouse->policy_mutex);
    return warehouse->policy == NULL ? NULL : g_atomic_rc_box_acquire(warehouse->policy);
}

static void keep_policy(SkepWarehouse *warehouse, SkepPolicy *policy)
{
    g_mutex_lock(&warehouse->policy_mutex);
    g_autoptr(SkepPolicy) former = warehouse->policy;
    warehouse->policy = g_atomic_rc_box_acquire(policy);
    g_mutex_unlock(&warehouse->policy_mutex);
}

const SkepPolicy *skep_policy_get(SkepWarehouse *warehouse, SkepArena *arena, GError **error)
{
    g_autoptr(SkepPolicy) policy = latest_policy(warehouse);
    int64_t version = policy == NULL ? 0 : policy->version;
    SkepOptions stored;
    if (!warehouse->external->read_grants(warehouse->external, arena, &version, &stored, error))
        return NULL;
    if (policy == NULL || version != policy->version) {
        skep_policy_release(policy);
        policy = policy_new(version, stored, error);
        if (policy == NULL)
            return NULL;
        keep_policy(warehouse, policy);
    }
    return skep_arena_own(arena, g_steal_pointer(&policy), (GDestroyNotify) skep_policy_release);
}

SkepGrantList skep_policy_grants(const SkepPolicy *policy)
{
    return policy->grants;
}

SkepGrantList skep_policy_grants_on(const SkepPolicy *policy, const SkepObject *object)
{
    const SkepGrantList *grants = g_hash_table_lookup(policy->by_object, object);
    return grants == NULL ? (SkepGrantList){ 0 } : *grants;
}

const SkepGrant *skep_policy_find(const SkepPolicy *policy, const SkepGrant *like)
{
    return g_hash_table_lookup(policy->by_identity, like);
}

bool skep_policy_has_role(const SkepPolicy *policy, const char *role)
{
    const SkepGrant definition = skep_role_definition(role);
    return skep_role_is_built_in(role) || skep_policy_find(policy, &definition) != NULL;
}

/* Holders. */

bool skep_holders_include(SkepHolderList holders, SkepPrincipal principal)
{
    for (size_t i = 0; i < holders.n; i++) {
        if (skep_principal_equal(holders.items[i]->principal, principal))
            return true;
    }
    return false;
}

void skep_holders_add(SkepArena *arena, SkepHolderList *holders, const SkepPolicy *policy,
                      SkepPrincipal principal)
{
    if (skep_holders_include(*holders, principal))
        return;
    const SkepHolder *holder = g_hash_table_lookup(policy->holders, &principal);
    if (holder == NULL)
        holder = skep_arena_copy(arena, &(SkepHolder){ principal }, sizeof *holder);
    holders->items =
        skep_arena_grow_array(arena, (void *) holders->items, holders->n, sizeof(SkepHolder *));
    holders->items[holders->n++] = holder;
}

void skep_holders_add_with_roles(SkepArena *arena, SkepHolderList *holders,
                                 const SkepPolicy *policy, SkepPrincipal principal)
{
    size_t next = holders->n;
    skep_holders_add(arena, holders, policy, principal);
    for (; next < holders->n; next++) {
        SkepGrantList memberships = holders->items[next]->grants[SKEP_OBJECT_ROLE];
        for (size_t i = 0; i < memberships.n; i++)
            skep_holders_add(arena, holders, policy, skep_role(memberships.items[i]->object.name));
    }
}

static void add_holding(SkepHolding *sum, const SkepHolder *holder, const SkepObject *object)
{
    const SkepHolding *holding =
        holder->holdings == NULL ? NULL : g_hash_table_lookup(holder->holdings, object);
    if (holding != NULL) {
        sum->held |= holding->held;
        sum->grantable |= holding->grantable;
    }
}

SkepHolding skep_holders_holding(SkepHolderList holders, const SkepObject *object)
{
    SkepHolding sum = { 0 };
    for (size_t i = 0; i < holders.n; i++) {
        const SkepHolder *holder = holders.items[i];
        SkepGrantList on_paths = holder->grants[SKEP_OBJECT_PATH];
        add_holding(&sum, holder, object);
        for (size_t j = 0; object->kind == SKEP_OBJECT_PATH && j < on_paths.n; j++) {
            if (skep_path_is_within(object->name, on_paths.items[j]->object.name))
                add_holding(&sum, holder, &on_paths.items[j]->object);
        }
    }
    return sum;
}

/* Changing. */

/* A digest of what tells grants apart, which fits any catalog's limits on keys. */
static const char *grant_key(SkepArena *arena, const SkepGrant *grant)
{
    const SkepObject *object = &grant->object;
    g_autofree char *identity =
        g_strdup_printf("%s %s %" G_GINT64_FORMAT " %s %s", skep_privilege_names[grant->privilege],
                        skep_object_kinds[object->kind], object->table_id,
                        skep_identifier_quote(arena, object_name(object)),
                        skep_principal_quote(arena, grant->grantee));
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return skep_arena_strndup(arena, digest, KEY_DIGITS);
}

static void change_grant(SkepTransaction *transaction, SkepChangeKind kind, const SkepGrant *grant)
{
    SkepArena *arena = transaction->arena;
    SkepOption *stored = skep_new(arena, SkepOption);
    stored->key = grant_key(arena, grant);
    stored->value = skep_arena_own(arena, skep_grant_to_document(grant), g_free);
    skep_transaction_add(transaction, (SkepChange){ kind, .grant = stored });
}

void skep_transaction_put_grant(SkepTransaction *transaction, const SkepGrant *grant)
{
    change_grant(transaction, SKEP_CHANGE_PUT_GRANT, grant);
}

void skep_transaction_drop_grant(SkepTransaction *transaction, const SkepGrant *grant)
{
    change_grant(transaction, SKEP_CHANGE_DROP_GRANT, grant);
}

/* `heir` is the table as it will be, or NULL if it goes away. */
static void follow_table(SkepTransaction *transaction, const SkepPolicy *policy,
                         const SkepTable *table, const SkepTable *heir)
{
    const SkepObject object = skep_table_object(table);
    SkepGrantList grants = skep_policy_grants_on(policy, &object);
    for (size_t i = 0; i < grants.n; i++) {
        SkepGrant grant = *grants.items[i];
        if (heir == NULL || heir->id != table->id)
            skep_transaction_drop_grant(transaction, &grant);
        else if (strcmp(grant.object.database, heir->database) == 0 &&
                 strcmp(grant.object.name, heir->name) == 0)
            continue;
        if (heir != NULL) {
            grant.object = skep_table_object(heir);
            skep_transaction_put_grant(transaction, &grant);
        }
    }
}

static const SkepTable *find_replacement(SkepCatalogChanges changes, const SkepTable *dropped)
{
    for (const SkepChange *change = changes.items; change < changes.items + changes.n; change++) {
        if (change->kind == SKEP_CHANGE_PUT_TABLE &&
            strcmp(change->table->database, dropped->database) == 0 &&
            strcmp(change->table->name, dropped->name) == 0)
            return change->table;
    }
    return NULL;
}

static void drop_grants_in(SkepTransaction *transaction, const SkepPolicy *policy,
                           const char *database)
{
    for (size_t i = 0; i < policy->grants.n; i++) {
        if (g_strcmp0(policy->grants.items[i]->object.database, database) == 0)
            skep_transaction_drop_grant(transaction, policy->grants.items[i]);
    }
}

bool skep_transaction_follow_grants(SkepTransaction *transaction, GError **error)
{
    const SkepCatalogChanges changes = transaction->changes;
    const SkepPolicy *policy = NULL;
    for (size_t i = 0; i < changes.n; i++) {
        const SkepChange change = changes.items[i];
        if (change.kind != SKEP_CHANGE_PUT_TABLE && change.kind != SKEP_CHANGE_DROP_TABLE &&
            change.kind != SKEP_CHANGE_DROP_DATABASE)
            continue;
        if (policy == NULL &&
            (policy = skep_policy_get(transaction->warehouse, transaction->arena, error)) == NULL)
            return false;
        if (change.kind == SKEP_CHANGE_PUT_TABLE)
            follow_table(transaction, policy, change.table, change.table);
        else if (change.kind == SKEP_CHANGE_DROP_TABLE)
            follow_table(transaction, policy, change.table,
                         find_replacement(changes, change.table));
        else
            drop_grants_in(transaction, policy, change.database->name);
    }
    return true;
}
