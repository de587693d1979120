/* reference.h - the parts of the manual that are made from declarations. */
#pragma once

#include "base/compiler.h"

/* conf/hive-site.xml: every setting, explained and commented out. */
GString *skep_settings_reference(void);
/* docs/functions.md. */
GString *skep_functions_reference(void);
