// Reads Python's instances and dictionaries without running any of the program's code. All of these need the GIL.
// Their results are borrowed. Null stands for whatever is missing or of another type, and may be passed on.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "recorder/core/python.h"

namespace graphlint::recorder::python {

// Only one that the instance itself stores.
Object* attribute_of(Object* instance, std::string_view name);

Object* item_of(Object* dictionary, std::string_view key);

// Those whose keys are strings.
std::vector<std::pair<std::string, Object*>> items_of(Object* dictionary);

}  // namespace graphlint::recorder::python
