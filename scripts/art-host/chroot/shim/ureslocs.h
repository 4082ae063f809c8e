// Stands in for an internal header of ICU that libicu-dev does not ship.
#pragma once

#include <unicode/udata.h>

#define U_ICUDATA_CURR U_ICUDATA_NAME U_TREE_SEPARATOR_STRING "curr"
