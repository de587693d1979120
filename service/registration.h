/* registration.h - the daemon's entry in ZooKeeper, by which clients find it. */
#pragma once

#include "service/service.h"

/* It does nothing unless the settings ask for it. It comes after the ports in the tree. */
SkepService *skep_registration_new(void);
