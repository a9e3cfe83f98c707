/* Does Entra issue a new token for this credential, and can its principal read these IDs? */
#pragma once

#include "client/check.h"

check_reader sign_in_read;
