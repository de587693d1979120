/* quota.h - counts things that are open, in all and for each user and address, within limits.
 *
 * It is safe from any thread. */
#pragma once

#include "base/settings.h"

/* A setting that is NULL, or whose value is 0, is no limit. */
typedef struct {
    const char *things; /* in the plural, for messages */
    const SkepSetting *in_all, *per_user, *per_address, *per_user_and_address;
} SkepQuotaLimits;

typedef struct SkepQuota SkepQuota;
/* One thing's place in a quota. */
typedef struct SkepQuotaPlace SkepQuotaPlace;

/* It must outlive its places. */
SkepQuota *skep_quota_new(const SkepQuotaLimits *limits);
void skep_quota_free(SkepQuota *quota);
size_t skep_quota_count(SkepQuota *quota);

/* A user or an address that is NULL is not counted. */
SkepQuotaPlace *skep_quota_take(SkepQuota *quota, const SkepSettings *settings, const char *user,
                                const char *address, GError **error);
void skep_quota_place_free(SkepQuotaPlace *place);
