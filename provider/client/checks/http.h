/* The `http` block: a request of the user's own making gets the expected reply. */
#pragma once

#include "client/check.h"

check_reader http_check_read;
