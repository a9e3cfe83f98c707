/* An object's record holds some JSON: the way to wait for an update. */
#pragma once

#include "client/check.h"

check_reader properties_check_read;
