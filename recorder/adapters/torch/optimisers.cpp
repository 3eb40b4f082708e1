#include "recorder/adapters/torch/optimisers.h"

#include <algorithm>
#include <vector>

#include "recorder/core/log.h"
#include "recorder/core/python_objects.h"
#include "recorder/core/stacks.h"

namespace graphlint::recorder::torch {
namespace {

struct ThreadsOptimisers {
  std::vector<python::Object*> receivers, checked;
};

// One that has no such setting, such as SGD, needs none.
bool has_uncapturable_group(python::Object* optimiser) {
  const python::Gil gil;
  python::Object* groups = python::attribute_of(optimiser, "param_groups");
  if (groups == nullptr || !python::derives_from(groups, "list")) return false;
  for (std::intptr_t index = 0; index < python::call<std::intptr_t>("PyList_Size", groups); ++index) {
    if (python::item_of(python::call("PyList_GetItem", groups, index), "capturable") ==
        global_symbol("_Py_FalseStruct"))
      return true;
  }
  return false;
}

}  // namespace

void check_running_optimiser() {
  ThreadsOptimisers& mine = thread_state<ThreadsOptimisers>();
  python::find_receivers([](std::string_view function) { return function.ends_with("step"); }, mine.receivers);
  for (python::Object* receiver : mine.receivers) {
    if (!python::derives_from(receiver, "Optimizer") || std::ranges::count(mine.checked, receiver) != 0) continue;
    mine.checked.push_back(receiver);
    if (has_uncapturable_group(receiver))
      log(events::OptimiserUncapturable{{intern(python::type_name(receiver)), current_stack()}});
  }
}

void forget_checked_optimisers() { thread_state<ThreadsOptimisers>().checked.clear(); }

}  // namespace graphlint::recorder::torch
