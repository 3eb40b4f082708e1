#include "recorder/core/python_objects.h"

#include <cstdint>

namespace graphlint::recorder::python {

events::FrameDefined innermost_frame() {
  const std::vector<Frame> all = frames();
  return all.empty() ? events::FrameDefined{} : describe(all.front());
}

Inspection::Inspection() : gil_state_(call<int>("PyGILState_Ensure")) {
  call<void>("PyErr_Fetch", &error_type_, &error_, &traceback_);
}

Inspection::~Inspection() {
  for (Object* object : owned_) call<void>("Py_DecRef", object);
  call<void>("PyErr_Restore", error_type_, error_, traceback_);
  call<void>("PyGILState_Release", gil_state_);
}

Object* Inspection::own(Object* object) {
  call<void>("PyErr_Clear");
  return owned_.emplace_back(object);
}

Object* Inspection::borrow(Object* object) {
  call<void>("Py_IncRef", object);
  return own(object);
}

Object* Inspection::local(const char* name) {
  if (minor_version() < 12) return item(borrow(call("PyEval_GetLocals")), name);
  Object* frame = call("PyEval_GetFrame");
  return frame != nullptr ? own(call("PyFrame_GetVarString", frame, name)) : nullptr;
}

Object* Inspection::attribute(Object* object, const char* name) {
  return object != nullptr ? item(own(call("PyObject_GenericGetDict", object, nullptr)), name) : nullptr;
}

// This function and the next find nothing in an object that is no dictionary.
Object* Inspection::item(Object* dictionary, const char* key) {
  return dictionary != nullptr ? borrow(call("PyDict_GetItemString", dictionary, key)) : nullptr;
}

std::vector<std::pair<Object*, Object*>> Inspection::items(Object* dictionary) {
  std::vector<std::pair<Object*, Object*>> found;
  Object *key = nullptr, *value = nullptr;
  for (std::intptr_t at = 0; dictionary != nullptr && call<int>("PyDict_Next", dictionary, &at, &key, &value) != 0;)
    found.emplace_back(borrow(key), borrow(value));
  return found;
}

std::optional<std::string_view> Inspection::text(Object* object) {
  std::intptr_t size = 0;
  const char* bytes = object != nullptr ? call<const char*>("PyUnicode_AsUTF8AndSize", object, &size) : nullptr;
  call<void>("PyErr_Clear");
  if (bytes == nullptr) return std::nullopt;
  return std::string_view(bytes, static_cast<std::size_t>(size));
}

}  // namespace graphlint::recorder::python
