/* parallel.c - a loop on several threads; see parallel.h. */
#include "base/parallel.h"

typedef struct {
    SkepItemWork work;
    void *data;
    size_t n_items;
    _Atomic size_t next_item;
    _Atomic bool failed;
} Loop;

typedef struct {
    Loop *loop;
    size_t number;
    GThread *thread;
    size_t item;
    GError *failure;
} Share;

static void *take_items(void *data)
{
    Share *share = data;
    Loop *loop = share->loop;
    while (!loop->failed && (share->item = loop->next_item++) < loop->n_items) {
        if (!loop->work(loop->data, share->number, share->item, &share->failure))
            loop->failed = true;
    }
    return NULL;
}

bool skep_work_in_parallel(size_t n_items, size_t n_threads, SkepItemWork work, void *data,
                           GError **error)
{
    Loop loop = { work, data, n_items };
    size_t n_shares = MAX(MIN(n_items, n_threads), 1);
    g_autofree Share *shares = g_new(Share, n_shares);
    for (size_t i = 0; i < n_shares; i++) {
        shares[i] = (Share){ &loop, i };
        if (i > 0) /* if the system refuses a thread, the others do its part */
            shares[i].thread = g_thread_try_new("skep-parallel", take_items, &shares[i], NULL);
    }
    Share *earliest = shares;
    take_items(earliest);
    for (Share *share = shares + 1; share < shares + n_shares; share++) {
        if (share->thread != NULL)
            g_thread_join(share->thread);
        bool is_earlier =
            share->failure != NULL && (earliest->failure == NULL || share->item < earliest->item);
        g_clear_error(is_earlier ? &earliest->failure : &share->failure);
        earliest = is_earlier ? share : earliest;
    }
    if (earliest->failure != NULL)
        g_propagate_error(error, earliest->failure);
    return !loop.failed;
}
