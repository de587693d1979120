/* confinement.h - what the systemd unit's hardening keeps from the daemon.
 *
 * A setting that the unit defeats would otherwise fail at its first use, with an error that does
 * not point to the unit. So the start fails, with the text of the drop-in that allows it. Nothing
 * here fails unless systemd started this very process. */
#pragma once

#include "query/engine.h"

/* Whether the unit lets the daemon use the folders that the options and their settings name. */
bool skep_confinement_check_folders(const SkepEngineOptions *options, GError **error);

/* Whether the unit lets pam_unix check other users, if the PAM service in `path` uses it. */
bool skep_confinement_check_pam(const char *path, GError **error);

/* Adds to *error the line that the unit needs. Always false. */
bool skep_confinement_advise(GError **error, const char *line);
