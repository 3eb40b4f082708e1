// The program's Python interpreter, if it has one. The recorder is built without Python's headers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "recorder/core/addresses.h"
#include "recorder/core/symbols.h"
#include "trace/events/events.h"

namespace graphlint::recorder::python {

struct Object;

struct Frame {
  const char* code = nullptr;
  int instruction = 0;  // a byte offset
  const char* locals = nullptr;
};

// 10 to 14 for the Python 3 versions whose frames can be read, else 0.
int minor_version();

// The interpreter's main loop. Native frames beyond it say nothing that Python's frames do not.
AddressRange evaluation_loop();

// These read this thread's frames without the GIL, which could deadlock under an allocator's lock. That is safe
// because only the thread itself changes them.
std::uint64_t hash_frames(std::uint64_t seed);
std::vector<Frame> frames();
Frame running_frame();                 // without code on a thread that is not in Python
std::string function_of(Frame frame);  // from 3.11 on, with its classes
Object* receiver_of(Frame frame);      // its first argument, usually `self`; may be null
events::FrameDefined describe(Frame frame);
events::FrameDefined innermost_frame();  // empty on a thread that is not in Python

// That of each frame whose function is wanted; innermost first.
void find_receivers(bool (*is_wanted)(std::string_view function), std::vector<Object*>& receivers);

// These need only that the object stays alive.
const char* type_name(const Object* object);
bool derives_from(const Object* object, std::string_view type);  // through first bases
std::string text_of(const Object* text);

// Whether the cyclic garbage collector is running on this thread, as far as anyone has said.
bool is_collecting();
void set_collecting(bool is_running);

// Calls a function of Python's C API by name.
template <class Result = Object*, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(global_symbol(name))(arguments...);
}

// PyMethodDef, for a METH_FASTCALL function.
struct Method {
  const char* name;
  Object* (*function)(Object* self, Object* const* arguments, std::intptr_t count);
  int flags = 0x80;
  const char* documentation = nullptr;
};

bool holds_gil();

class Gil {
 public:
  Gil() = default;
  Gil(const Gil&) = delete;
  Gil& operator=(const Gil&) = delete;
  ~Gil() { call<void>("PyGILState_Release", state_); }

 private:
  int state_ = call<int>("PyGILState_Ensure");
};

// Has the main thread run a task when it next can, without taking the GIL here. False if it will not.
bool run_later(int (*task)(void*));

// The rest need the GIL.
Object* none();

// Runs source that can call `methods`, and leaves no trace in the program's modules. False if it raised.
bool run(const char* source, std::span<const Method> methods);

}  // namespace graphlint::recorder::python
