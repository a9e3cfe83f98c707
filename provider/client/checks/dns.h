/* The `dns` block: a name resolves, and only into the expected addresses. */
#pragma once

#include "client/check.h"

check_reader dns_check_read;
