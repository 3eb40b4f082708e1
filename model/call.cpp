#include "model/call.h"

#include <cctype>
#include <span>

#include "model/text_match.h"
#include "trace/names.h"

namespace graphlint::model {
namespace {

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lowered;
}

enum class Placing : bool { kCurrent, kVersion1 };

// free_buffer frees whatever it is given. free_old_tables says what, so that is where it was decided.
bool names_what_it_frees(std::string_view function) {
  for (const std::string_view verb : {"deallocate", "dealloc", "free", "release", "destroy", "delete"}) {
    const std::size_t at = function.rfind(verb);
    if (at == std::string_view::npos) continue;
    std::string_view rest = function.substr(at + verb.size());
    const Words general{"async",   "array",   "block", "buffer", "buf",     "bytes", "checked", "cuda", "data",
                        "device",  "dev",     "event", "exec",   "gpu",     "graph", "handle",  "host", "impl",
                        "managed", "memory",  "mem",   "pinned", "pointer", "ptr",   "raw",     "safe", "storage",
                        "tensor",  "wrapper", "ed",    "d",      "r",       "s"};
    for (const std::string_view* word = general.begin(); word != general.end();) {
      const bool begins_it = rest.starts_with(*word);
      if (begins_it) rest.remove_prefix(word->size());
      word = begins_it ? general.begin() : word + 1;
    }
    return !rest.empty();
  }
  return false;
}

// Whether a function's name says no more than "makes this call".
bool is_named_after(std::string_view function, std::string_view entry_point) {
  const bool is_cleanup = function.starts_with('~') || is_any(function, {"operator()", "operator=", "__del__"}) ||
                          contains_any(function, {"free", "release", "dealloc", "destroy", "delete"});
  if (entry_point.empty()) return is_cleanup || contains(function, "alloc");  // an allocator's block
  if (contains_any(entry_point, {"free", "destroy", "unmap", "unregister", "unload", "delete"}))
    return is_cleanup || function == "reset";
  if (contains(entry_point, "alloc")) return contains(function, "alloc");
  if (!entry_point.starts_with("cu")) return contains_any(function, {"throw", "check", "fail", "raise", "assert"});
  return std::ranges::any_of(
      Words{"memcpy", "memset", "sync", "wait", "instantiate", "begincapture", "endcapture"},
      [&](std::string_view verb) { return contains(function, verb) && contains(entry_point, verb); });
}

// A wrapper is the same for every caller, so it is never the line to fix. A launch's line is, wherever it stands.
bool is_thin_wrapper(const Frame& frame, std::string_view entry_point, Placing placing) {
  constexpr std::uint32_t kFewLines = 4;
  if (entry_point.starts_with("culaunch") || frame.function_line == 0 || frame.line < frame.function_line) return false;
  std::string function = lower_case(trace::unqualified(frame.function));
  std::erase_if(function, [is_special = function == "__del__"](char letter) { return letter == '_' && !is_special; });
  const bool is_lambda = contains(frame.function, "lambda") || frame.function == "operator()";
  return !is_lambda && frame.line - frame.function_line <= kFewLines && is_named_after(function, entry_point) &&
         (placing == Placing::kVersion1 || !names_what_it_frees(function));
}

const Frame* users_line(const Call& call, Placing placing) {
  const bool is_old = placing == Placing::kVersion1;
  const auto frames =
      std::span(call.stack->frames).first(call.stack->frames.size() - (is_old ? call.stack->borrowed : 0));
  const std::string entry_point = lower_case(call.entry_point != nullptr ? *call.entry_point : "");
  const Frame* found = nullptr;
  for (const Frame* frame : frames.subspan(call.stack->first_caller)) {
    if (frame->owner != Frame::Owner::kUser && !(is_old && frame->owner == Frame::Owner::kTooling)) continue;
    found = frame;
    if (!is_thin_wrapper(*frame, entry_point, placing)) break;
  }
  return found;
}

// Python's own modules begin every thread, so the first function of a package says more.
const Frame* library_entry(const Stack& stack) {
  const auto entry = std::find_if(stack.frames.rbegin(), stack.frames.rend(), [](const Frame* frame) {
    const bool is_packaged = frame->language == events::Language::kPython && !trace::package_of(frame->file).empty();
    return frame->owner == Frame::Owner::kLibrary && is_packaged;
  });
  return entry != stack.frames.rend() ? *entry : stack.frames.back();
}

const Frame* place_without_lines(const Stack& stack) {
  const auto callers = std::span(stack.frames).subspan(stack.first_caller);
  const auto unlined = std::ranges::find(callers, Frame::Owner::kUserWithoutLine, &Frame::owner);
  return unlined != callers.end() ? *unlined : callers.empty() ? stack.frames.back() : callers.front();
}

}  // namespace

std::string Call::name() const {
  std::string_view name = entry_point != nullptr ? *entry_point : std::string_view();
  if (stack != nullptr && !stack->api_function.empty() && name.starts_with("cu")) name = stack->api_function;
  return std::string(name.starts_with("cu") ? name.substr(0, name.find('_')) : name);
}

const Frame* Call::location() const {
  if (stack == nullptr || stack->frames.empty()) return nullptr;
  if (const Frame* frame = users_line(*this, Placing::kCurrent)) return frame;
  return stack->has_python ? library_entry(*stack) : place_without_lines(*stack);
}

const Frame* Call::fingerprinted_location() const {
  if (stack == nullptr || stack->frames.empty()) return nullptr;
  if (const Frame* frame = users_line(*this, Placing::kVersion1)) return frame;
  return stack->has_python ? stack->frames[stack->frames.size() - 1 - stack->borrowed] : place_without_lines(*stack);
}

}  // namespace graphlint::model
