#include "recorder/core/python.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <string>

#include "recorder/core/flat_map.h"
#include "recorder/core/lookup.h"
#include "recorder/core/session.h"

namespace graphlint::recorder::python {
namespace {

constexpr int kAbsent = -1;
constexpr std::size_t kMaxFrames = 128;

// Byte offsets in CPython's structures, which are fixed within a minor version.
struct Layout {
  int minor;
  int thread_frame, cframe_frame;
  int frame_previous, frame_code, frame_instruction, frame_owner;
  int code_file, code_name, code_first_line, code_bytecode;
  int ascii_text, compact_text;
  int frame_locals, code_arguments;
};

constexpr std::array<Layout, 5> kLayouts{{
    {10, 24, kAbsent, 24, 32, 96, kAbsent, 104, 112, 40, kAbsent, 48, 72, 352, 16},
    {11, 56, 8, 48, 32, 56, 69, 112, 128, 72, 184, 48, 72, 72, 56},
    {12, 56, 0, 8, 0, 56, 70, 112, 128, 68, 192, 40, 56, 72, 52},
    {13, 72, kAbsent, 8, 0, 56, 70, 112, 128, 68, 200, 40, 56, 72, 52},
    {14, 72, kAbsent, 8, 0, 56, 74, 112, 128, 68, 208, 40, 56, 80, 52},
}};
constexpr int kObjectType = 8, kTypeName = 24, kTextLength = 16, kTextState = 32, kTypeBase = 256, kCellContent = 16;
constexpr char kFirstShimOwner = 3;  // frames that the interpreter pushes for itself

struct Interpreter {
  const Layout* layout = nullptr;
  const char* (*this_thread)() = nullptr;
  int (*line_of)(const char* code, int instruction) = nullptr;
  const void* code_type = nullptr;
  AddressRange evaluation_loop;
};

__thread bool collecting = false;

template <class T = const char*>
T field(const void* object, int offset) {
  T value;
  std::memcpy(&value, static_cast<const char*>(object) + offset, sizeof value);
  return value;
}

// 3.14 tags the references in its frames.
const char* reference_at(const char* frame, int offset) {
  return pointer_to<const char>(field<std::uintptr_t>(frame, offset) & -alignof(void*));
}

Interpreter find_interpreter() {
  if (global_symbol("Py_GetVersion") == nullptr) return {};
  const std::string version = call<const char*>("Py_GetVersion");
  const long minor = version.starts_with("3.") ? std::strtol(version.c_str() + 2, nullptr, 10) : 0;
  const auto* layout = std::ranges::find(kLayouts, minor, &Layout::minor);
  const bool free_threaded = version.find("free-threading") != std::string::npos;
  if (layout == kLayouts.end() || free_threaded) {
    report_blind_spot("Python " + version.substr(0, version.find(' ')) + (free_threaded ? " (free-threaded)" : "") +
                      " is not supported, so findings have no Python lines");
    return {};
  }
  // A loop whose extent is unknown must still say that there is an interpreter.
  AddressRange loop = extent_of(global_symbol("_PyEval_EvalFrameDefault"));
  if (loop.end == 0) loop = {1, 1};
  return {layout, reinterpret_cast<const char* (*)()>(global_symbol("PyGILState_GetThisThreadState")),
          reinterpret_cast<int (*)(const char*, int)>(global_symbol("PyCode_Addr2Line")), global_symbol("PyCode_Type"),
          loop};
}

const Interpreter& interpreter() {
  static Lookup<Interpreter> found;
  return found.get(find_interpreter);
}

template <class Visit>
void walk(Visit visit, std::size_t most = kMaxFrames) {
  const Interpreter& python = interpreter();
  const char* thread = python.layout != nullptr ? python.this_thread() : nullptr;
  if (thread == nullptr) return;
  const Layout& layout = *python.layout;
  const char* frame = field(thread, layout.thread_frame);
  if (frame != nullptr && layout.cframe_frame != kAbsent) frame = field(frame, layout.cframe_frame);
  for (std::size_t depth = 0; frame != nullptr && depth < most; frame = field(frame, layout.frame_previous)) {
    if (layout.frame_owner != kAbsent && field<char>(frame, layout.frame_owner) >= kFirstShimOwner) continue;
    const char* code = reference_at(frame, layout.frame_code);
    if (code == nullptr || field(code, kObjectType) != python.code_type) continue;
    const auto instruction =
        layout.code_bytecode == kAbsent
            ? 2 * field<int>(frame, layout.frame_instruction)
            : static_cast<int>(field(frame, layout.frame_instruction) - (code + layout.code_bytecode));
    visit(Frame{code, instruction, frame + layout.frame_locals}, layout);
    ++depth;
  }
}

void append_utf8(std::string& text, std::uint32_t point) {
  if (point < 0x80 || (point >= 0xdc80 && point <= 0xdcff)) {  // the latter stand for a path's undecodable bytes
    text += static_cast<char>(point);
    return;
  }
  const int continuations = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xff80U >> continuations) | (point >> (6 * continuations)));
  for (int index = continuations - 1; index >= 0; --index)
    text += static_cast<char>(0x80 | ((point >> (6 * index)) & 0x3f));
}

// Empty unless the text is ASCII.
std::string_view ascii_of(const char* object, const Layout& layout) {
  constexpr std::uint8_t kCompactAscii = 0x60;
  if ((field<std::uint8_t>(object, kTextState) & kCompactAscii) != kCompactAscii) return "";
  return {object + layout.ascii_text, field<std::size_t>(object, kTextLength)};
}

std::string text_of(const char* object, const Layout& layout) {
  const auto state = field<std::uint8_t>(object, kTextState);
  const std::size_t width = (state >> 2U) & 7U;
  const bool compact = (state & 0x20U) != 0, ascii = (state & 0x40U) != 0;
  if (!compact || width > sizeof(std::uint32_t)) return "?";
  const char* characters = object + (ascii ? layout.ascii_text : layout.compact_text);
  std::string text;
  for (std::size_t index = 0; index < field<std::size_t>(object, kTextLength); ++index) {
    std::uint32_t point = 0;
    std::memcpy(&point, characters + index * width, width);
    append_utf8(text, point);
  }
  return text;
}

}  // namespace

int minor_version() { return interpreter().layout != nullptr ? interpreter().layout->minor : 0; }

AddressRange evaluation_loop() { return interpreter().evaluation_loop; }

std::uint64_t hash_frames(std::uint64_t seed) {
  walk([&seed](Frame frame, const Layout& layout) {
    // A dead code object's address is used again, so its file and first line are part of its identity.
    const auto place = field<std::uint64_t>(frame.code, layout.code_file) ^
                       (std::uint64_t{field<std::uint32_t>(frame.code, layout.code_first_line)} << 44U);
    const auto position =
        reinterpret_cast<std::uintptr_t>(frame.code) ^ (static_cast<std::uint64_t>(frame.instruction) << 44U);
    seed = mix_hash(mix_hash(seed, position), place);
  });
  return seed;
}

std::vector<Frame> frames() {
  std::vector<Frame> found;
  walk([&found](Frame frame, const Layout& /*layout*/) { found.push_back(frame); });
  return found;
}

events::FrameDefined describe(Frame frame) {
  const Layout& layout = *interpreter().layout;
  return {.language = events::Language::kPython,
          .function = function_of(frame),
          .file = text_of(field(frame.code, layout.code_file), layout),
          .line = static_cast<std::uint32_t>(std::max(0, interpreter().line_of(frame.code, frame.instruction))),
          .function_line = field<std::uint32_t>(frame.code, layout.code_first_line)};
}

Frame running_frame() {
  Frame found;
  walk([&found](Frame frame, const Layout& /*layout*/) { found = frame; }, 1);
  return found;
}

std::string function_of(Frame frame) {
  return text_of(field(frame.code, interpreter().layout->code_name), *interpreter().layout);
}

events::FrameDefined innermost_frame() {
  const Frame frame = running_frame();
  return frame.code != nullptr ? describe(frame) : events::FrameDefined{};
}

Object* receiver_of(Frame frame) {
  if (field<int>(frame.code, interpreter().layout->code_arguments) == 0) return nullptr;
  auto* first = pointer_to<Object>(address_of(reference_at(frame.locals, 0)));
  return first != nullptr && std::string_view(type_name(first)) == "cell" ? field<Object*>(first, kCellContent) : first;
}

void find_receivers(bool (*is_wanted)(std::string_view function), std::vector<Object*>& receivers) {
  receivers.clear();
  walk([&](Frame frame, const Layout& layout) {
    if (!is_wanted(ascii_of(field(frame.code, layout.code_name), layout))) return;
    if (Object* first = receiver_of(frame)) receivers.push_back(first);
  });
}

bool derives_from(const Object* object, std::string_view type) {
  for (const char* next = field(object, kObjectType); next != nullptr; next = field(next, kTypeBase)) {
    if (field(next, kTypeName) == type) return true;
  }
  return false;
}

std::string text_of(const Object* text) { return text_of(reinterpret_cast<const char*>(text), *interpreter().layout); }

bool is_collecting() { return collecting; }

void set_collecting(bool is_running) { collecting = is_running; }

bool holds_gil() { return global_symbol("PyGILState_Check") != nullptr && call<int>("PyGILState_Check") != 0; }

bool run_later(int (*task)(void*)) {
  return call<int>("Py_IsInitialized") != 0 && call<int>("Py_AddPendingCall", task, nullptr) == 0;
}

Object* none() {
  static void* const object = global_symbol("_Py_NoneStruct");
  static const auto retain = reinterpret_cast<void (*)(void*)>(global_symbol("Py_IncRef"));
  retain(object);
  return static_cast<Object*>(object);
}

const char* type_name(const Object* object) { return field(field(object, kObjectType), kTypeName); }

bool run(const char* source, std::span<const Method> methods) {
  constexpr int kFileInput = 257;
  if (call("PyErr_Occurred") != nullptr) return false;
  Object* globals = call("PyDict_New");
  if (globals == nullptr) return false;
  call<int>("PyDict_SetItemString", globals, "__builtins__", call("PyEval_GetBuiltins"));
  for (const Method& method : methods) {
    if (Object* function = call("PyCFunction_NewEx", &method, nullptr, nullptr)) {
      call<int>("PyDict_SetItemString", globals, method.name, function);
      call<void>("Py_DecRef", function);
    }
  }
  Object* code = call("Py_CompileString", source, "<graphlint>", kFileInput);
  Object* result = code != nullptr ? call("PyEval_EvalCode", code, globals, globals) : nullptr;
  call<void>("PyErr_Clear");
  for (Object* object : {result, code, globals}) call<void>("Py_DecRef", object);
  return result != nullptr;
}

}  // namespace graphlint::recorder::python
