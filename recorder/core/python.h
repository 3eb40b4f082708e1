// The program's Python interpreter, if it has one. The recorder is built without Python's headers.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "recorder/core/addresses.h"
#include "recorder/core/symbols.h"
#include "trace/events/events.h"

namespace graphlint::recorder::python {

struct Object;

struct Frame {
  const char* code = nullptr;
  int instruction = 0;  // a byte offset
};

// 10 to 14 for the Python 3 versions whose frames can be read, else 0.
int minor_version();

// The interpreter's main loop. Native frames beyond it say nothing that Python's frames do not.
AddressRange evaluation_loop();

// These read this thread's frames without the GIL, which could deadlock under an allocator's lock. That is safe
// because only the thread itself changes them.
std::uint64_t hash_frames(std::uint64_t seed);
std::vector<Frame> frames();
events::FrameDefined describe(Frame frame);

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

// Has the main thread run a task when it next can, without taking the GIL here. False if it will not.
bool run_later(int (*task)(void*));

// The rest need the GIL.
Object* none();
const char* type_name(const Object* object);

// Runs source that can call `methods`, and leaves no trace in the program's modules. False if it raised.
bool run(const char* source, std::span<const Method> methods);

}  // namespace graphlint::recorder::python
