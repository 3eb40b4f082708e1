// Reads the variables of this thread's innermost Python frame, without running any of the program's code.
#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "recorder/core/python.h"

namespace graphlint::recorder::python {

// Empty on a thread that is not in Python. Needs no GIL.
events::FrameDefined innermost_frame();

// Holds the GIL, and keeps alive what it returns. Null stands for whatever is missing or of another type, and may be
// passed on. Python can collect garbage meanwhile, so neither the recorder's mutex nor a `Recording` may be held.
class Inspection {
 public:
  Inspection();
  Inspection(const Inspection&) = delete;
  Inspection& operator=(const Inspection&) = delete;
  ~Inspection();

  Object* local(const char* name);

  // Only one that the instance itself stores.
  Object* attribute(Object* object, const char* name);

  Object* item(Object* dictionary, const char* key);
  std::vector<std::pair<Object*, Object*>> items(Object* dictionary);
  std::optional<std::string_view> text(Object* object);

 private:
  Object* own(Object* object);
  Object* borrow(Object* object);

  int gil_state_;
  Object *error_type_ = nullptr, *error_ = nullptr, *traceback_ = nullptr;  // the program's pending exception
  std::vector<Object*> owned_;
};

}  // namespace graphlint::recorder::python
