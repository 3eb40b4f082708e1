#include "recorder/core/python_objects.h"

#include <cstdint>

namespace graphlint::recorder::python {

Object* attribute_of(Object* instance, std::string_view name) {
  if (instance == nullptr || call("PyErr_Occurred") != nullptr) return nullptr;
  // Making the dictionary could start the collector, whose frees would not be recorded from inside a hook.
  const bool was_collector_on = call<int>("PyGC_Disable") != 0;
  Object* attributes = call("PyObject_GenericGetDict", instance, nullptr);
  call<void>("PyErr_Clear");
  if (was_collector_on) call<int>("PyGC_Enable");
  Object* found = item_of(attributes, name);
  call<void>("Py_DecRef", attributes);
  return found;
}

// A look-up by hash could call another key's `__eq__`.
Object* item_of(Object* dictionary, std::string_view key) {
  for (const auto& [name, value] : items_of(dictionary)) {
    if (name == key) return value;
  }
  return nullptr;
}

std::vector<std::pair<std::string, Object*>> items_of(Object* dictionary) {
  std::vector<std::pair<std::string, Object*>> items;
  if (dictionary == nullptr || !derives_from(dictionary, "dict")) return items;
  Object *key = nullptr, *value = nullptr;
  for (std::intptr_t position = 0; call<int>("PyDict_Next", dictionary, &position, &key, &value) != 0;) {
    if (derives_from(key, "str")) items.emplace_back(text_of(key), value);
  }
  return items;
}

}  // namespace graphlint::recorder::python
